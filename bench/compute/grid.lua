local SIDE = 128

local function generation(cells, next)
  for y = 1, SIDE - 2 do
    for x = 1, SIDE - 2 do
      local here = y * SIDE + x
      local up, down = here - SIDE, here + SIDE
      local around = cells[up - 1] + cells[up] + cells[up + 1] + cells[here - 1] + cells[here + 1]
        + cells[down - 1] + cells[down] + cells[down + 1]
      next[here] = (around == 3 or (around == 2 and cells[here] == 1)) and 1 or 0
    end
  end
end

return function(n)
  local cells, next, seed, alive = {}, {}, 1, 0
  for i = 0, SIDE * SIDE - 1 do cells[i], next[i] = 0, 0 end
  for y = 1, SIDE - 2 do
    for x = 1, SIDE - 2 do
      seed = seed * 48271 % 2147483647
      cells[y * SIDE + x] = seed % 2
    end
  end
  for _ = 1, n do
    generation(cells, next)
    cells, next = next, cells
  end
  for i = 0, SIDE * SIDE - 1 do alive = alive + cells[i] end
  return alive
end
