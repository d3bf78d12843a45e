@tool
extends "res://steps.gd"
## The editor starts with the scene's base script and its resource's script already broken.


func _drive() -> void:
	EditorInterface.open_scene_from_path(LEVEL)
	await settle()
	check(not load("res://chest.tur").is_valid(), "the heir of a broken script is broken")
	save_level("opened broken")

	edit("res://loot.tur", "mistake", "1")
	edit("res://thing.tur", "mistake", "1.0")
	check(load("res://chest.tur").is_valid(), "mending the base mends the heir")
	check(node("Chest").get("locks") == 2 and node("Chest").get("weight") == 7.5, "the exports are back")
	save_level("mended")
