extends Node


func _ready():
	var palette = load("res://warm.palette")
	palette.colors = palette.colors + load("res://cold.swatch").colors
	ResourceSaver.save(palette, "user://all.palette")
	print(FileAccess.get_file_as_string("user://all.palette").replace("\n", " "))
	get_tree().quit()
