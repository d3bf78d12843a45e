local function separation(birds, bird)
  local x, y, z = 0.0, 0.0, 0.0
  for _, other in ipairs(birds) do
    local dx, dy, dz = bird.x - other.x, bird.y - other.y, bird.z - other.z
    local squared = dx * dx + dy * dy + dz * dz
    if squared < 400.0 then
      local scale = 1.0 / (squared + 1.0)
      x, y, z = x + dx * scale, y + dy * scale, z + dz * scale
    end
  end
  return x, y, z
end

return function(n)
  local birds, total = {}, 0.0
  for i = 0, 199 do birds[i + 1] = { x = i % 7, y = i % 11, z = i % 13 } end
  for _ = 1, n do
    for _, b in ipairs(birds) do
      local x, y, z = separation(birds, b)
      b.x, b.y, b.z = b.x + x * 0.001, b.y + y * 0.001, b.z + z * 0.001
    end
  end
  for _, b in ipairs(birds) do total = total + math.sqrt(b.x * b.x + b.y * b.y + b.z * b.z) end
  return total
end
