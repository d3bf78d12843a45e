extends Node

const SIDE := 200


func maze() -> Array[bool]:
	var walls: Array[bool] = []
	var state := 1
	for cell in SIDE * SIDE:
		state = state * 48271 % 2147483647
		walls.append(state % 100 < 20)
	return walls


func flood(walls: Array[bool], start: int) -> int:
	var distances := PackedInt64Array()
	distances.resize(SIDE * SIDE)
	distances.fill(-1)
	var across := PackedInt64Array([1, -1, 0, 0])
	var down := PackedInt64Array([0, 0, 1, -1])
	var queue := PackedInt64Array([start])
	var head := 0
	var total := 0
	distances[start] = 0
	while head < queue.size():
		var cell := queue[head]
		head += 1
		total += distances[cell]
		for way in 4:
			var x := cell % SIDE + across[way]
			@warning_ignore("integer_division")
			var y := cell / SIDE + down[way]
			var next := y * SIDE + x
			if x >= 0 and x < SIDE and y >= 0 and y < SIDE and not walls[next] and distances[next] < 0:
				distances[next] = distances[cell] + 1
				queue.append(next)
	return total


func run(n: int) -> int:
	var walls := maze()
	var total := 0
	for i in n:
		total += flood(walls, i * 997)
	return total
