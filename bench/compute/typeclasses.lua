local Circle, Box = {}, {}
Circle.__index, Box.__index = Circle, Box

function Circle:area() return 3.14159 * self.radius * self.radius end
function Box:area() return self.width * self.height end

local function total_area(shapes)
  local total = 0.0
  for _, shape in ipairs(shapes) do total = total + shape:area() end
  return total
end

return function(n)
  local circles, boxes, total = {}, {}, 0.0
  for i = 0, 499 do
    circles[i + 1] = setmetatable({ radius = 0.5 * i }, Circle)
    boxes[i + 1] = setmetatable({ width = 0.25 * i, height = 3.0 }, Box)
  end
  for _ = 1, n do total = total + (total_area(circles) + total_area(boxes)) end
  return total
end
