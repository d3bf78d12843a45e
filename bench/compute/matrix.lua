local function matrix(n, scale)
  local rows = {}
  for i = 1, n do
    rows[i] = {}
    for j = 1, n do rows[i][j] = scale * (i - 1 - 2 * (j - 1)) end
  end
  return rows
end

return function(n)
  local a, b, product = matrix(n, 0.5), matrix(n, 0.25), matrix(n, 0.0)
  for i = 1, n do
    for j = 1, n do
      local sum = 0.0
      for k = 1, n do sum = sum + a[i][k] * b[k][j] end
      product[i][j] = sum
    end
  end
  return product[n][n]
end
