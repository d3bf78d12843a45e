local function stage(scale, offset)
  return function(x) return bit.band(x * scale + offset, 65535) end
end

return function(n)
  local total = 0
  for i = 0, n - 1 do
    local stages = {}
    for k = 0, 7 do stages[k + 1] = stage(k + 3, i) end
    for start = 0, 99 do
      local x = start
      for _, f in ipairs(stages) do x = f(x) end
      total = total + x
    end
  end
  return total
end
