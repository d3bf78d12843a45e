@tool
extends "res://addons/driver/editor_driver.gd"
## Works the editor's controls as a person would.


func equal(actual: Variant, expected: Variant, claim: String) -> void:
	check(actual == expected, "%s: expected %s, got %s" % [claim, var_to_str(expected), var_to_str(actual)])


func open(path: String) -> CodeEdit:
	EditorInterface.set_main_screen_editor("Script")
	EditorInterface.edit_script(load(path))
	await get_tree().process_frame
	var code: CodeEdit = EditorInterface.get_script_editor().get_current_editor().get_base_editor()
	code.grab_focus()
	return code


## Fills a tab with a text, and puts the caret at its `‸`.
func fill(code: CodeEdit, marked: String) -> void:
	var before := marked.get_slice("‸", 0).split("\n")
	code.cancel_code_completion()
	code.text = marked.replace("‸", "")
	code.set_caret_line(before.size() - 1)
	code.set_caret_column(before[-1].length())


func press(keys: int, character := 0) -> void:
	for is_down in [true, false]:
		var event := InputEventKey.new()
		event.keycode = keys & KEY_CODE_MASK
		event.unicode = character
		event.shift_pressed = keys & KEY_MASK_SHIFT
		event.alt_pressed = keys & KEY_MASK_ALT
		event.command_or_control_autoremap = keys & KEY_MASK_CMD_OR_CTRL
		event.pressed = is_down
		get_tree().root.push_input(event)


func type(text: String) -> void:
	for character in text:
		if character == "\n":
			press(KEY_ENTER)
		else:
			press(KEY_NONE, character.unicode_at(0))


func save_script() -> void:
	press(KEY_MASK_CMD_OR_CTRL | KEY_MASK_ALT | KEY_S)
	await get_tree().process_frame


func controls(root: Node, type_name: String) -> Array[Node]:
	return root.find_children("*", type_name, true, false)


func visible_dialog(type_name: String) -> Window:
	var shown := func() -> Array: return controls(get_tree().root, type_name).filter(func(dialog): return dialog.visible)
	await until(func(): return not shown.call().is_empty(), "a %s opens" % type_name)
	return shown.call()[0]


## Chooses the first item, in any menu under a node, whose text starts so.
func choose(root: Node, text: String) -> void:
	for menu: PopupMenu in controls(root, "PopupMenu"):
		for index in menu.item_count:
			if menu.get_item_text(index).begins_with(text):
				menu.hide()
				menu.id_pressed.emit(menu.get_item_id(index))
				menu.index_pressed.emit(index)
				return
	check(false, "a menu has the item " + text)


## All the text that the labels under a node show.
func shown_text(root: Node) -> String:
	var labels := controls(root, "RichTextLabel").filter(func(label): return label.is_visible_in_tree())
	return "\n".join(labels.map(func(label): return label.get_parsed_text()))
