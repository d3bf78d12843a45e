local function quicksort(items, low, high)
  if low >= high then return end
  local pivot, split = items[high], low
  for i = low, high do
    local item = items[i]
    if item <= pivot then
      items[i] = items[split]
      items[split] = item
      split = split + 1
    end
  end
  quicksort(items, low, split - 2)
  quicksort(items, split, high)
end

return function(n)
  local items, seed, checksum = {}, 1, 0
  for i = 1, n do
    seed = seed * 48271 % 2147483647
    items[i] = seed
  end
  quicksort(items, 1, n)
  for _, item in ipairs(items) do checksum = (checksum * 31 + item) % 1000003 end
  return checksum
end
