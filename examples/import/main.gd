extends Label
## Loads a maze that the editor has already converted. The exported game holds no `.maze` text.


func _ready() -> void:
	var walls: BitMap = load("res://cellar.maze")
	var cells: Vector2i = walls.get_size()
	text = "The cellar is %d by %d, with %d walls" % [cells.x, cells.y, walls.get_true_bit_count()]
	print(text)
	if DisplayServer.get_name() == "headless":
		get_tree().quit()
