@tool
extends "res://hands.gd"
## Follows the first-game tutorial. Its listings are in `res://listings`, by their order on the page.


func _drive() -> void:
	var game := Node2D.new()
	game.name = "Game"
	EditorInterface.add_root_node(game)
	var runner := Sprite2D.new()
	runner.texture = load("res://icon.svg")
	for child: Node in [runner, Label.new()]:
		child.name = "Runner" if child == runner else "Label"
		game.add_child(child)
		child.owner = game
	EditorInterface.save_scene_as("res://game.tscn", false)

	await write(await attach(runner), 0)
	equal(runner.get("speed"), 400.0, "the export")
	var code := await attach(game)
	await write(code, 1)

	runner.connect("lapped", Callable(game, "_on_runner_lapped"), CONNECT_PERSIST)
	get_parent().emit_signal("script_add_function_request", game, "_on_runner_lapped", PackedStringArray())
	var place := code.search("nil", 0, 0, 0)
	code.select(place.y, place.x, place.y, place.x + 3)
	press(KEY_DELETE)
	type('(inc! laps)\n(set! $Label.text (str "Laps: " laps))')
	equal(code.text, listing(2), "the handler")
	await save_script()

	EditorInterface.save_scene_as("res://game.tscn", false)
	ProjectSettings.set_setting("application/run/main_scene", "res://game.tscn")
	ProjectSettings.save()
	# An editor that has found a new extension crashes if it ends before its help is ready.
	EditorInterface.get_script_editor().goto_help("class_name:Node")
	await settle()


func listing(index: int) -> String:
	return FileAccess.get_file_as_string("res://listings/%d.txt" % index)


## Uses the Scene dock's own dialog, which the editor made before it found the addon.
func attach(node: Node) -> CodeEdit:
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	await get_tree().process_frame
	var dock := controls(get_tree().root, "SceneTreeDock")[0]
	for button: Button in controls(dock, "Button"):
		if button.tooltip_text.begins_with("Attach a new"):
			button.pressed.emit()
	var dialog: ScriptCreateDialog = await visible_dialog("ScriptCreateDialog")
	choose(dialog, "Turmeric")
	await get_tree().process_frame
	dialog.get_ok_button().pressed.emit()
	await settle()
	equal(node.get_script().resource_path, "res://%s.tur" % node.name.to_lower(), "the attached script")
	return await open(node.get_script().resource_path)


## Types a listing without its indentation, which the editor supplies.
func write(code: CodeEdit, index: int) -> void:
	fill(code, "")
	type("\n".join(Array(listing(index).split("\n")).map(func(line): return line.strip_edges())))
	await save_script()
	equal(code.text, listing(index), "the typed listing")
