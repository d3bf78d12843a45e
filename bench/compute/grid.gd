extends Node

const SIDE := 128


func generation(cells: PackedInt64Array, next: PackedInt64Array) -> void:
	for y in range(1, SIDE - 1):
		for x in range(1, SIDE - 1):
			var here := y * SIDE + x
			var up := here - SIDE
			var down := here + SIDE
			var around := (
				cells[up - 1] + cells[up] + cells[up + 1]
				+ cells[here - 1] + cells[here + 1]
				+ cells[down - 1] + cells[down] + cells[down + 1]
			)
			next[here] = 1 if around == 3 or (around == 2 and cells[here] == 1) else 0


func run(n: int) -> int:
	var cells := PackedInt64Array()
	cells.resize(SIDE * SIDE)
	var next := cells.duplicate()
	var state := 1
	for y in range(1, SIDE - 1):
		for x in range(1, SIDE - 1):
			state = state * 48271 % 2147483647
			cells[y * SIDE + x] = state % 2
	for step in n:
		generation(cells, next)
		var old := cells
		cells = next
		next = old
	var alive := 0
	for cell in cells:
		alive += cell
	return alive
