local function grow(depth)
  if depth == 0 then return false end
  return { grow(depth - 1), grow(depth - 1) }
end

local function forks(tree)
  if not tree then return 0 end
  return 1 + forks(tree[1]) + forks(tree[2])
end

return function(n)
  local total = 0
  for _ = 1, n do total = total + forks(grow(12)) end
  return total
end
