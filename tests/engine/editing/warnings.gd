@tool
extends "res://hands.gd"
## Warnings that follow the scene while it is edited, before anything is saved.
##
## This is one of the project's scripts, so a node that it names in quotes counts as made at run time.

const SIGN_LINE := 5

var code: CodeEdit


func _drive() -> void:
	EditorInterface.open_scene_from_path("res://yard/yard.tscn")
	await settle()
	code = await open("res://yard/yard.tur")
	await settle()
	equal(warnings(), "", "the warnings of a sound script")
	await renaming_marks_the_line()
	await members_are_those_of_the_live_node()
	await connections_and_groups_are_live()
	await ignore_writes_our_comment()
	await a_scene_that_was_never_saved_counts()


func root() -> Node:
	return EditorInterface.get_edited_scene_root()


func panel() -> RichTextLabel:
	var is_of_warnings := func(label: RichTextLabel) -> bool:
		return label.meta_clicked.get_connections().any(func(it): return "warning_clicked" in str(it.callable))
	return controls(EditorInterface.get_script_editor().get_current_editor(), "RichTextLabel").filter(is_of_warnings)[0]


func warnings() -> String:
	return panel().get_parsed_text().strip_edges()


func warns(text: String) -> void:
	await until(func(): return text in warnings(), "a warning says " + text, 10.0)
	check(text in warnings(), "the warnings are: " + warnings())


func falls_silent() -> void:
	await until(func(): return warnings().is_empty(), "the warnings go", 10.0)
	equal(warnings(), "", "the warnings")


func is_marked(line: int) -> bool:
	return code.get_line_background_color(line).a > 0.0


func scene_tree() -> Tree:
	var dock: Node = controls(get_tree().root, "SceneTreeDock")[0]
	return controls(dock, "Tree").filter(func(it): return it.is_visible_in_tree())[0]


func undo() -> void:
	scene_tree().grab_focus()
	press(KEY_MASK_CMD_OR_CTRL | KEY_Z)


## Renames through the Scene dock.
func rename(node: Node, to: String) -> void:
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	await settle()
	var tree := scene_tree()
	tree.edit_selected(true)
	var field: LineEdit = controls(tree, "LineEdit")[0]
	field.text = to
	field.text_submitted.emit(to)
	await until(func(): return node.name == to, "the node is renamed")


func renaming_marks_the_line() -> void:
	var saved := FileAccess.get_file_as_string("res://yard/yard.tscn")
	await rename(root().get_node("Sign"), "Signs")
	await warns("Line 6 (missing-node):")
	await warns("`Yard` has no child `Sign` in `res://yard/yard.tscn`; did you mean `Signs`?")
	check(is_marked(SIGN_LINE) and not is_marked(SIGN_LINE - 1), "the line is marked, and no other")
	equal(FileAccess.get_file_as_string("res://yard/yard.tscn"), saved, "the scene's file")
	if OS.has_environment("SCREENSHOTS"):
		controls(code.get_parent(), "Button").filter(func(it): return it.text == "2")[0].pressed.emit()
		await settle()
		await screenshot(OS.get_environment("SCREENSHOTS").path_join("warnings.png"))
	undo()
	await falls_silent()
	check(not is_marked(SIGN_LINE), "undoing takes the mark away")


func members_are_those_of_the_live_node() -> void:
	var label := root().get_node("Sign")
	root().remove_child(label)
	var timer := Timer.new()
	timer.name = label.name
	root().add_child(timer)
	timer.owner = root()
	await warns("`Sign` in `res://yard/yard.tscn` is a `Timer`, which has no property `text`")
	var original := code.text
	code.grab_focus()
	fill(code, original.replace('(set! $Sign.text "Keep out")', "(print $Sign.wait‸)"))
	code.request_code_completion(true)
	var offered := code.get_code_completion_options().map(func(option): return option.display_text)
	check("wait-time" in offered, "the live node's members are offered, among %s" % [offered])
	fill(code, "‸" + original)
	timer.free()
	root().add_child(label)
	label.owner = root()
	await falls_silent()


func connections_and_groups_are_live() -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Rewire", UndoRedo.MERGE_DISABLE, root())
	history.add_do_method(root(), "remove_from_group", "yards")
	history.add_undo_method(root(), "add_to_group", "yards", true)
	history.add_do_method(root().get_node("Bell"), "connect", "ready", Callable(root(), "_on_bell_redy"), CONNECT_PERSIST)
	history.add_undo_method(root().get_node("Bell"), "disconnect", "ready", Callable(root(), "_on_bell_redy"))
	history.commit_action()
	await warns("no scene or script puts a node in the group `yards`")
	await warns("(missing-handler): `ready` is connected to `_on-bell-redy`, but `yard.tur` has no such method")
	undo()
	await falls_silent()


func ignore_writes_our_comment() -> void:
	var gate := root().get_node("Gate")
	var former := gate.name
	gate.name = "Door"
	await warns("Line 8 (missing-node):")
	panel().meta_clicked.emit({"line": 8, "code": "missing-node"})
	await until(func(): return code.get_line(7) == "    ; allow(missing-node)", "the comment is written")
	await falls_silent()
	gate.name = former
	code.grab_focus()
	await save_script()


func a_scene_that_was_never_saved_counts() -> void:
	FileAccess.open("res://yard/lamp.tur", FileAccess.WRITE).store_string("(defgodot-script Lamp :extends Node (defn f [] (print $Bulb)))")
	EditorInterface.get_resource_filesystem().update_file("res://yard/lamp.tur")
	await choose(EditorInterface.get_base_control(), "New Scene")
	await settle()
	var lamp := Node.new()
	lamp.name = "Lamp"
	EditorInterface.call("add_root_node", lamp)
	code = await open("res://yard/lamp.tur")
	await settle()
	equal(warnings(), "", "the warnings of a script in no scene")
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Attach", UndoRedo.MERGE_DISABLE, lamp)
	history.add_do_method(lamp, "set_script", load("res://yard/lamp.tur"))
	history.commit_action()
	await warns("`Lamp` has no child `Bulb`")
