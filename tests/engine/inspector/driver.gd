@tool
extends "res://addons/driver/editor_driver.gd"

const CASES: Array[String] = ["structs", "sums", "saving"]


func _drive() -> void:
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
