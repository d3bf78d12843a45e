extends Node


class Shape:
	func area() -> float:
		return 0.0


class Circle:
	extends Shape
	var radius: float

	func area() -> float:
		return 3.14159 * radius * radius


class Box:
	extends Shape
	var width: float
	var height: float

	func area() -> float:
		return width * height


func total_area(shapes: Array[Shape]) -> float:
	var total := 0.0
	for shape in shapes:
		total += shape.area()
	return total


func run(n: int) -> float:
	var circles: Array[Shape] = []
	var boxes: Array[Shape] = []
	for i in 500:
		var circle := Circle.new()
		circle.radius = 0.5 * i
		circles.append(circle)
		var box := Box.new()
		box.width = 0.25 * i
		box.height = 3.0
		boxes.append(box)
	var total := 0.0
	for i in n:
		total += total_area(circles) + total_area(boxes)
	return total
