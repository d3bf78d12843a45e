extends Node2D

const SIZE := 48
const SIDES: Array[Vector2i] = [Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN]

var bounds := Rect2i(0, 0, SIZE, SIZE)
var rows: Array[Array] = []


func _ready() -> void:
	for y in SIZE:
		var row: Array[int] = []
		for x in SIZE:
			row.append(-1 if (x * 7 + y * y) % 9 == 4 else 0)
		rows.append(row)


func can_paint(cell: Vector2i, old: int) -> bool:
	return bounds.has_point(cell) and rows[cell.y][cell.x] == old


func fill(start: Vector2i, paint: int) -> int:
	var old: int = rows[start.y][start.x]
	var queue: Array[Vector2i] = [start]
	var painted := 0
	rows[start.y][start.x] = paint
	while not queue.is_empty():
		var cell: Vector2i = queue.pop_front()
		painted += 1
		for side in SIDES:
			var next := cell + side
			if can_paint(next, old):
				rows[next.y][next.x] = paint
				queue.push_back(next)
	return painted


func run(n: int) -> int:
	var total := 0
	for i in n:
		total += fill(Vector2i.ZERO, i + 1)
	return total
