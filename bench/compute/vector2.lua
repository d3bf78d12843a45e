return function(n)
  local particles, total = {}, 0.0
  for i = 0, 999 do particles[i + 1] = { x = i, y = i % 37, vx = 0.0, vy = 0.0 } end
  for _ = 1, n do
    for _, p in ipairs(particles) do
      local dx, dy = 5000.0 - p.x, 3000.0 - p.y
      local length = math.sqrt(dx * dx + dy * dy)
      p.vx = p.vx + (dx / length * 40.0 - p.vx) * 0.1
      p.vy = p.vy + (dy / length * 40.0 - p.vy) * 0.1
      p.x, p.y = p.x + p.vx * 0.016, p.y + p.vy * 0.016
    end
  end
  for _, p in ipairs(particles) do total = total + math.sqrt(p.x * p.x + p.y * p.y) end
  return total
end
