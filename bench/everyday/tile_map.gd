extends Node2D

const SIZE := 40
const FLOOR := Vector2i(0, 0)
const WALL := Vector2i(1, 0)

@onready var layer: TileMapLayer = $Ground


func carve(level: int) -> void:
	for y in SIZE:
		for x in SIZE:
			layer.set_cell(Vector2i(x, y), 0, WALL if (x * x + y * 3 + level) % 5 == 0 else FLOOR)


func walls_around(cell: Vector2i) -> int:
	var walls := 0
	for beside in layer.get_surrounding_cells(cell):
		if layer.get_cell_atlas_coords(beside) == WALL:
			walls += 1
	return walls


func run(n: int) -> int:
	var total := 0
	for level in n:
		carve(level)
		for cell in layer.get_used_cells():
			if walls_around(cell) >= 2:
				total += int(layer.map_to_local(cell).x)
	return total
