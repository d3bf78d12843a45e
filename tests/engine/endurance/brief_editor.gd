@tool
extends "res://addons/driver/editor_driver.gd"
## An editor that ends with two scenes and a script open, and a tool that has used a pool thread.


func _drive() -> void:
	EditorInterface.open_scene_from_path("res://mote.tscn")
	EditorInterface.open_scene_from_path("res://visitor.tscn")
	EditorInterface.edit_script(load("res://mote.tur"))
	await get_tree().process_frame
	print("total ", EditorInterface.get_edited_scene_root().total_on_the_pool())
