extends Node


func escape_time(cx: float, cy: float) -> int:
	var x := 0.0
	var y := 0.0
	var steps := 0
	while steps < 100 and x * x + y * y <= 4.0:
		var next := x * x - y * y + cx
		y = 2.0 * x * y + cy
		x = next
		steps += 1
	return steps


func run(n: int) -> int:
	var step := 3.0 / n
	var total := 0
	for row in n:
		for column in n:
			total += escape_time(column * step - 2.0, row * step - 1.5)
	return total
