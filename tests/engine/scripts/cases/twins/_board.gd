extends Node
## A flood fill over a grid, and containers that are shared, copied and changed during loops.

const STEPS: Array[Vector2i] = [Vector2i.UP, Vector2i.RIGHT, Vector2i.DOWN, Vector2i.LEFT]

var tiles := PackedByteArray([0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 1, 0])
var trail := PackedVector2Array()


func distances(start: Vector2i) -> Dictionary[Vector2i, int]:
	var found: Dictionary[Vector2i, int] = {start: 0}
	var queue: Array[Vector2i] = [start]
	# The loop goes on into what it appends.
	for cell: Vector2i in queue:
		for step: Vector2i in STEPS:
			var next := cell + step
			if Rect2i(0, 0, 4, 3).has_point(next) and next not in found and tiles[next.y * 4 + next.x] == 0:
				found[next] = found[cell] + 1
				queue.append(next)
	return found


func mark(points: PackedVector2Array) -> void:
	points.append(Vector2.ONE)


func play() -> void:
	var found := distances(Vector2i.ZERO)
	for cell: Vector2i in found:
		print(cell, " ", found[cell])
	var cells := found.keys()
	cells.sort()
	print(cells.front(), cells.back(), " ", found.values().max(), " ", found.find_key(3))

	var shared := tiles
	var copied := tiles.duplicate()
	shared[0] = 300
	tiles[-1] += 2
	mark(trail)
	trail[0].x = 5
	print(tiles, copied, trail)

	var line := Line2D.new()
	line.points = trail
	line.points[0] = Vector2(8, 8)
	line.points.append(Vector2.ZERO)
	print(line.points, trail)
	line.free()

	var rows := [[0, 0], [0, 0]]
	var same := [rows[0], rows[0]]
	same[1][0] += 4
	print(rows, same, " ", rows[0] == [4, 0], " ", rows + [1], " ", [0, 0] in rows)

	var enemies: Array[int] = [1, 2, 2, 3, 4]
	for enemy: int in enemies:
		if enemy % 2 == 0:
			enemies.erase(enemy)
	print(enemies)
	print(enemies.pop_back(), " ", enemies.filter(func(n: int) -> bool: return n > 1))

	var calls: Array[Callable] = []
	for index: int in 3:
		calls.append(func() -> int: return index * index)
	print(calls.map(func(each: Callable) -> int: return each.call()))
	print("end")
