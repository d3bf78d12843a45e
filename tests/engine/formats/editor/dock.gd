@tool
extends "res://addons/driver/editor_driver.gd"
## What the editor tests of formats share: working the file system dock and the inspector.

var files := EditorInterface.get_resource_filesystem()


## The type under which the dock lists a file.
func listing(path):
	var folder := files.get_filesystem_path(path.get_base_dir())
	var index := folder.find_file_index(path.get_file()) if folder else -1
	return String(folder.get_file_type(index)) if index >= 0 else ""


## Selects a file in the dock, and gives its row.
func select(path):
	var dock := EditorInterface.get_file_system_dock()
	dock.navigate_to_path(path)
	for tree in dock.find_children("*", "Tree", true, false):
		if tree.get_selected() and str(tree.get_selected().get_metadata(0)) == path:
			return tree.get_selected()


## Moves or copies a file through the dock's own menu and dialog.
func send(path, folder, button = "move_pressed"):
	var dock := EditorInterface.get_file_system_dock()
	select(path).get_tree().item_mouse_selected.emit(Vector2.ZERO, MOUSE_BUTTON_RIGHT)
	for menu in dock.find_children("*", "PopupMenu", false, false):
		for index in menu.item_count:
			if menu.visible and menu.get_item_text(index).begins_with("Move/Duplicate"):
				menu.hide()
				menu.id_pressed.emit(menu.get_item_id(index))
	var dialog = dock.find_children("*", "EditorDirDialog", false, false)[0]
	check(dialog.visible, "the dock offers to move " + path)
	dialog.hide()
	dialog.emit_signal(button, folder)
	await settle()


## Changes a property through its editor in the inspector, and saves as Ctrl+S does.
func edit_and_save(path, property, value):
	EditorInterface.edit_resource(load(path))
	await settle()
	var editors := EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false)
	editors = editors.filter(func(editor): return editor.get_edited_property() == property)
	check(editors.size() == 1, "the inspector shows " + property)
	editors[0].emit_changed(property, value)
	await get_tree().process_frame
	var keys := InputEventKey.new()
	keys.keycode = KEY_S
	keys.command_or_control_autoremap = true
	keys.pressed = true
	get_tree().root.push_input(keys)
	await settle()


func put(path, text):
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func text_of(path):
	return FileAccess.get_file_as_string(path)
