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

const POSTER_FORMAT := """class_name PosterFormat
extends ResourceFormat
func _get_extensions(): return ["poster"]
func _get_resource_type(): return "AtlasTexture"
func _get_dependencies(bytes): return [decode_text(bytes)]
func _rename_dependencies(bytes, renames): return renames.get(decode_text(bytes), decode_text(bytes))
func _decode(bytes):
	var poster := AtlasTexture.new()
	poster.atlas = load_dependency(decode_text(bytes), "Texture2D")
	poster.region = Rect2(0, 0, 12, 12)
	return poster
"""

var previews := []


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
	await references_to_a_texture_follow_it()
	await paths_in_scripts_follow_a_move()
	await many_files_are_previewed()


func references_to_a_texture_follow_it():
	put("res://face.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="12" height="12"/>')
	put("res://poster_format.gd", POSTER_FORMAT)
	put("res://wanted.poster", "res://face.svg")
	files.scan()
	await until(func(): return listing("res://wanted.poster") == "AtlasTexture", "the poster is listed")
	await settle()
	await send("res://face.svg", "res://items/")
	check(text_of("res://wanted.poster") == "res://items/face.svg", "a reference to a texture follows a move")
	check(load("res://wanted.poster").atlas.get_width() == 12, "the moved texture loads")


func paths_in_scripts_follow_a_move():
	put("res://base.tur", "(defgodot-script Base :extends Node)")
	put("res://heir.tur", '(defgodot-script Heir :extends "res://base.tur")')
	files.scan()
	await until(func(): return listing("res://heir.tur") != "", "the script is listed")
	await settle()
	await send("res://base.tur", "res://items/")
	check('"res://items/base.tur"' in text_of("res://heir.tur"), "a path in a script follows a move")


func many_files_are_previewed():
	for index in 200:
		put("res://items/%d.poster" % index, "res://items/face.svg")
	files.scan()
	await settle()
	for index in 200:
		EditorInterface.get_resource_previewer().queue_resource_preview("res://items/%d.poster" % index, self, "note_preview", null)
	await until(func(): return previews.size() == 200, "each file is previewed", 90.0)
	check(previews.all(func(preview): return preview != null), "each preview has a picture")


func note_preview(_path, preview, _thumbnail, _data):
	previews.append(preview)
