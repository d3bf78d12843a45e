extends Node2D

const SIZE := 32

var grid := AStarGrid2D.new()


func place_walls(level: int) -> void:
	for y in SIZE:
		for x in SIZE:
			grid.set_point_solid(Vector2i(x, y), x % 4 == 2 and (y + x + level) % 8 > 1)


func route_length(from: Vector2i, to: Vector2i) -> float:
	var path := grid.get_point_path(from, to)
	var length := 0.0
	for i in range(1, path.size()):
		length += path[i - 1].distance_to(path[i])
	return length


func run(n: int) -> int:
	grid.region = Rect2i(0, 0, SIZE, SIZE)
	grid.cell_size = Vector2(16, 16)
	grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_NEVER
	grid.update()
	var total := 0
	for level in n:
		place_walls(level)
		for unit in 8:
			total += int(route_length(Vector2i(0, unit * 4), Vector2i(SIZE - 1, level % SIZE)))
	return total
