local function advance(bodies, dt)
  for i = 1, #bodies do
    local a = bodies[i]
    for j = i + 1, #bodies do
      local b = bodies[j]
      local dx, dy, dz = a.x - b.x, a.y - b.y, a.z - b.z
      local squared = dx * dx + dy * dy + dz * dz + 0.5
      local pull = dt / (squared * math.sqrt(squared))
      a.vx = a.vx - dx * b.mass * pull
      a.vy = a.vy - dy * b.mass * pull
      a.vz = a.vz - dz * b.mass * pull
      b.vx = b.vx + dx * a.mass * pull
      b.vy = b.vy + dy * a.mass * pull
      b.vz = b.vz + dz * a.mass * pull
    end
  end
  for _, b in ipairs(bodies) do
    b.x, b.y, b.z = b.x + dt * b.vx, b.y + dt * b.vy, b.z + dt * b.vz
  end
end

return function(n)
  local bodies, energy = {}, 0.0
  for k = 0, 7 do
    bodies[k + 1] = { x = k, y = 0.1 * k * k, z = 4 - k, vx = 0, vy = 0.1 * k, vz = 0, mass = 1 + k }
  end
  for _ = 1, n do advance(bodies, 0.0001) end
  for _, b in ipairs(bodies) do
    energy = energy + b.mass * (b.vx * b.vx + b.vy * b.vy + b.vz * b.vz)
  end
  return energy
end
