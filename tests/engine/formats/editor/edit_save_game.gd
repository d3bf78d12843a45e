@tool
extends "res://dock.gd"
## Runs in the save game example.

const SAVE := "res://saves/version_1.save"

const LATE_FORMAT := """class_name LateFormat
extends ResourceFormat
func _get_extensions(): return ["late"]
func _get_resource_type(): return "Curve"
func _is_imported(): return %s
func _decode(_bytes): return Curve.new()
"""


func _drive():
	check(listing(SAVE) == "Resource", "the dock lists the file")
	var has_icon := func(): return select(SAVE).get_icon(0).resource_path == "res://save_game.svg"
	await until(has_icon, "the dock shows the icon of its class", 10.0)
	var uid = text_of(SAVE + ".uid")
	var slot := EditorResourcePicker.new()
	add_child(slot)
	slot.base_type = "SaveGame"
	slot.edited_resource = load(SAVE)
	check(slot.edited_resource != null, "a slot of its class takes the file")
	slot.free()

	await send("res://items/lantern.tres", "res://saves/")
	check(text_of(SAVE).contains('"res://saves/lantern.tres"'), "the reference follows a move")
	await edit_and_save(SAVE, "coins", 77)
	check(text_of(SAVE).contains('"coins": 77'), "the inspector's edit is saved")
	if DisplayServer.get_name() != "headless":
		select(SAVE)
		await settle()
		screenshot("res://editor.png")

	# Formats written while the editor is open, and without `@tool`.
	put("res://a.late", "a")
	put("res://b.later", "b")
	put("res://late_format.gd", LATE_FORMAT % false)
	put("res://later_format.gd", (LATE_FORMAT % true).replace("Late", "Later").replace('"late"', '"later"'))
	files.scan()
	await until(func(): return listing("res://a.late") == "Curve", "a new format's files appear")
	await until(func(): return FileAccess.file_exists("res://b.later.import"), "a new importer runs")
	await settle()
	check(load("res://a.late") is Curve and load("res://b.later") is Curve, "the new formats load")
	check(text_of(SAVE + ".uid") == uid, "the UID is kept through it all")
