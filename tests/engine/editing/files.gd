@tool
extends "res://hands.gd"
## A script as a file: saved into a running game, saved under another name, copied and moved.


func _drive() -> void:
	EditorInterface.open_scene_from_path("res://main.tscn")
	var code := await open("res://hero.tur")
	await saving_reloads_the_game(code)
	await moving_keeps_the_uid_and_the_scene()
	await save_as_makes_another_script(await open("res://actors/hero.tur"))
	await dropping_attaches_and_renaming_keeps()


func says(text: String) -> void:
	await until(func(): return FileAccess.get_file_as_string("res://said.txt") == text, "the game says " + text)


## Waits for the running hero's greeting, its speed, and whether its script is valid.
func reports(text: String) -> void:
	await until(func(): return FileAccess.get_file_as_string("res://report.txt") == text, "the game reports " + text)


func saving_reloads_the_game(code: CodeEdit) -> void:
	EditorInterface.play_main_scene()
	await says("first")
	await reports("first 8.0 true")
	for text: String in ['(unknown "second")', '"third"']:
		code.select(6, 4, 6, code.get_line(6).length() - 1)
		code.insert_text_at_caret(text)
		await save_script()
		equal(FileAccess.get_file_as_string("res://hero.tur"), code.text, "the saved text")
	check(not code.text.contains("\t"), "saving keeps the spaces")
	await says("third")
	await reports("third 8.0 true")

	var neighbour := await open("res://neighbour.gd")
	neighbour.text = neighbour.text.replace("before", "after")
	await save_script()
	await until(func(): return FileAccess.get_file_as_string("res://neighbour.txt") == "after", "a GDScript is reloaded")
	await open("res://hero.tur")

	# The editor tells that a file has changed by its time, in whole seconds.
	await get_tree().create_timer(1.1).timeout
	FileAccess.open("res://hero.tur", FileAccess.WRITE).store_string(code.text.replace('"third"', '(unknown "fourth")'))
	await reports("third 8.0 false")
	await get_tree().create_timer(1.1).timeout
	FileAccess.open("res://hero.tur", FileAccess.WRITE).store_string(code.text.replace("third", "outside"))
	await says("outside")
	get_tree().root.propagate_notification(NOTIFICATION_APPLICATION_FOCUS_IN)
	await settle()
	check(code.text.contains("outside"), "the tab shows an edit made outside")
	EditorInterface.stop_playing_scene()


## Presses a button of the dock's Move/Duplicate dialog.
func send_to(path: String, folder: String, button: String) -> void:
	var dock := EditorInterface.get_file_system_dock()
	dock.navigate_to_path(path)
	for tree: Tree in controls(dock, "Tree").filter(func(tree): return tree.is_visible_in_tree()):
		tree.item_mouse_selected.emit(Vector2.ZERO, MOUSE_BUTTON_RIGHT)
	choose(dock, "Move/Duplicate To")
	var dialog := await visible_dialog("EditorDirDialog")
	dialog.hide()
	dialog.emit_signal(button, folder)
	await settle()


func moving_keeps_the_uid_and_the_scene() -> void:
	var uid := ResourceLoader.get_resource_uid("res://hero.tur")
	check(uid != ResourceUID.INVALID_ID, "the script has a UID")
	for folder in ["actors", "copies"]:
		DirAccess.make_dir_absolute("res://" + folder)
	EditorInterface.get_resource_filesystem().scan()
	await settle()

	await send_to("res://hero.tur", "res://copies", "copy_pressed")
	check(ResourceLoader.get_resource_uid("res://copies/hero.tur") not in [uid, ResourceUID.INVALID_ID], "a copy has its own UID")
	await send_to("res://hero.tur", "res://actors", "move_pressed")
	equal(ResourceUID.get_id_path(uid), "res://actors/hero.tur", "where the UID leads")
	equal(load(ResourceUID.id_to_text(uid)), load("res://actors/hero.tur"), "what the UID loads")
	EditorInterface.save_scene_as("res://main.tscn", false)
	var scene := FileAccess.get_file_as_string("res://main.tscn")
	check(scene.contains('path="res://actors/hero.tur"') and scene.contains("top_speed = 7.0"), "the scene follows: " + scene)


func save_as_makes_another_script(code: CodeEdit) -> void:
	var original := code.text
	code.insert_text(";; A variation.\n", 0, 0)
	choose(EditorInterface.get_script_editor(), "Save As")
	var dialog := await visible_dialog("EditorFileDialog")
	check(" ".join(dialog.filters).contains("*.tur"), "the dialog offers .tur")
	dialog.hide()
	dialog.file_selected.emit("res://other.tur")
	await settle()
	equal(FileAccess.get_file_as_string("res://other.tur"), ";; A variation.\n" + original, "the new file")
	equal(FileAccess.get_file_as_string("res://actors/hero.tur"), original, "the old file")
	var uids := ["res://other.tur", "res://actors/hero.tur"].map(ResourceLoader.get_resource_uid)
	check(uids[0] != uids[1] and ResourceUID.INVALID_ID not in uids, "each file has its own UID")


func dropping_attaches_and_renaming_keeps() -> void:
	var root := EditorInterface.get_edited_scene_root()
	var twin := CharacterBody2D.new()
	root.add_child(twin)
	twin.owner = root
	var scene_dock := controls(get_tree().root, "SceneTreeDock")[0]
	for tree: Node in scene_dock.find_children("*", "SceneTreeEditor", true, false):
		tree.emit_signal("script_dropped", "res://copies/hero.tur", twin.get_path())
	equal(twin.get_script(), load("res://copies/hero.tur"), "the dropped script")
	twin.set("top_speed", 3.0)
	EditorInterface.save_scene_as("res://main.tscn", false)

	var uid := ResourceLoader.get_resource_uid("res://copies/hero.tur")
	var dock := EditorInterface.get_file_system_dock()
	dock.navigate_to_path("res://copies/hero.tur")
	for tree: Tree in controls(dock, "Tree").filter(func(tree): return tree.is_visible_in_tree()):
		tree.item_mouse_selected.emit(Vector2.ZERO, MOUSE_BUTTON_RIGHT)
	choose(dock, "Rename")
	for field: LineEdit in controls(dock, "LineEdit").filter(func(field): return field.text == "hero.tur"):
		field.text = "twin.tur"
		field.text_submitted.emit(field.text)
	await settle()
	equal(ResourceUID.get_id_path(uid), "res://copies/twin.tur", "where the UID leads after a rename")
	EditorInterface.save_scene_as("res://main.tscn", false)
	var scene := FileAccess.get_file_as_string("res://main.tscn")
	check(scene.contains('path="res://copies/twin.tur"') and scene.contains("top_speed = 3.0"), "the scene follows a rename: " + scene)
