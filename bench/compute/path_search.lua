local SIDE = 200
local across, down = { 1, -1, 0, 0 }, { 0, 0, 1, -1 }

local function flood(walls, start)
  local distances, queue, head, tail, total = {}, { start }, 1, 1, 0
  for cell = 0, SIDE * SIDE - 1 do distances[cell] = -1 end
  distances[start] = 0
  while head <= tail do
    local cell = queue[head]
    head = head + 1
    total = total + distances[cell]
    for way = 1, 4 do
      local x, y = cell % SIDE + across[way], math.floor(cell / SIDE) + down[way]
      local next = y * SIDE + x
      if x >= 0 and x < SIDE and y >= 0 and y < SIDE and not walls[next] and distances[next] < 0 then
        distances[next] = distances[cell] + 1
        tail = tail + 1
        queue[tail] = next
      end
    end
  end
  return total
end

return function(n)
  local walls, seed, total = {}, 1, 0
  for cell = 0, SIDE * SIDE - 1 do
    seed = seed * 48271 % 2147483647
    walls[cell] = seed % 100 < 20
  end
  for i = 0, n - 1 do total = total + flood(walls, i * 997) end
  return total
end
