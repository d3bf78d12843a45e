local function escape_time(cx, cy)
  local x, y, steps = 0.0, 0.0, 0
  while steps < 100 and x * x + y * y <= 4.0 do
    x, y = x * x - y * y + cx, 2.0 * x * y + cy
    steps = steps + 1
  end
  return steps
end

return function(n)
  local step, total = 3.0 / n, 0
  for row = 0, n - 1 do
    for column = 0, n - 1 do
      total = total + escape_time(column * step - 2.0, row * step - 1.5)
    end
  end
  return total
end
