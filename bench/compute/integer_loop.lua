return function(n)
  local checksum = 0
  for i = 0, n - 1 do
    local rest, digits = i, 0
    while rest > 0 do
      digits = digits + rest % 10
      rest = math.floor(rest / 10)
    end
    checksum = (checksum * 31 + digits) % 1000003
  end
  return checksum
end
