extends Node


func _ready():
	var palette = load("res://warm.palette")
	palette.colors = palette.colors + load("res://cold.swatch").colors
	ResourceSaver.save(palette, "user://all.palette")
	print(FileAccess.get_file_as_string("user://all.palette").replace("\n", " "))
	var held = load("user://all.palette")
	FileAccess.open(held.resource_path, FileAccess.WRITE).store_string("#000000")
	ResourceLoader.load(held.resource_path, "", ResourceLoader.CACHE_MODE_REPLACE)
	if held.lines_read != 1:
		push_error("CHECK FAILED: a replacing load left a field as it was")
	get_tree().quit()
