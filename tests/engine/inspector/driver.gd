@tool
extends "res://addons/driver/editor_driver.gd"

const CASES: Array[String] = ["structs"]


func _drive() -> void:
	# Controls are laid out and take input without being drawn, which is slow on a virtual display.
	RenderingServer.render_loop_enabled = false
	var settings := EditorInterface.get_editor_settings()
	for pace: String in ["low_processor_mode_sleep_usec", "unfocused_low_processor_mode_sleep_usec"]:
		settings.set_setting("interface/editor/" + pace, 1000)
	EditorInterface.open_scene_from_path("res://main.tscn")
	await settle()
	for case: String in CASES:
		var hands: Node = load("res://%s.gd" % case).new()
		add_child(hands)
		await hands.run(EditorInterface.get_edited_scene_root())
		hands.queue_free()
	await _empty_clipboard()


## Godot keeps what was copied until it has shut down, and then crashes if that holds a resource.
func _empty_clipboard() -> void:
	var hands: Node = load("res://hands.gd").new()
	add_child(hands)
	await hands.inspect(EditorInterface.get_edited_scene_root())
	await hands.menu("script", "Copy Value")
