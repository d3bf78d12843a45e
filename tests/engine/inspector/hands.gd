@tool
extends Node
## Works the inspector's rows as a person would. A row is named by its way, as in `bag/0/count`.

@onready var driver: EditorPlugin = get_parent()


func check(condition: bool, claim: String) -> void:
	driver.check(condition, claim)


func equal(actual: Variant, expected: Variant, claim: String) -> void:
	var is_equal: bool = typeof(actual) == typeof(expected) and actual == expected
	check(is_equal, "%s: expected %s, got %s" % [claim, expected, actual])


func frames(count := 3) -> void:
	for _frame: int in count:
		await get_tree().process_frame


func inspect(object: Object) -> void:
	EditorInterface.inspect_object(object)
	await frames()


func shown(root: Node, type_name: String) -> Array[Node]:
	return root.find_children("*", type_name, true, false).filter(func(found): return found.is_visible_in_tree())


func row(way: String) -> EditorProperty:
	var rows := shown(EditorInterface.get_inspector(), "EditorProperty")
	return rows.filter(func(found): return found.get_edited_property() == way).pop_front()


## The first control of a class that belongs to a row itself, and not to one beneath it.
func control(way: String, type_name: String, test := func(_found): return true) -> Control:
	var frame := row(way)
	check(frame != null, "there is a row " + way)
	var is_own := func(found: Node) -> bool:
		var above := found.get_parent()
		while above is not EditorProperty:
			above = above.get_parent()
		return above == frame
	return shown(frame, type_name).filter(is_own).filter(test).pop_front()


func button(way: String, title: String) -> Button:
	return control(way, "Button", func(found): return title in [found.text, found.tooltip_text])


func press(way: String, title: String) -> void:
	await click_on(button(way, title))


func unfold(way: String) -> void:
	var fold: Button = control(way, "Button", func(found): return found.toggle_mode and found.get_class() == "Button")
	if not fold.button_pressed:
		await click_on(fold)


func tick(way: String) -> void:
	await click_on(control(way, "CheckBox"))


func slide(way: String, value: float) -> void:
	control(way, "EditorSpinSlider").value = value
	await frames()


## Types into a row's text field, a key at a time, in place of what it holds.
func type(way: String, text: String) -> void:
	var field: LineEdit = control(way, "LineEdit")
	field.grab_focus()
	field.edit()
	field.select_all()
	for character in text:
		var key := InputEventKey.new()
		key.unicode = character.unicode_at(0)
		key.pressed = true
		get_tree().root.push_input(key)
		await frames()
	check(is_instance_valid(field) and field.has_focus(), "typing in %s keeps the focus" % way)


func choose(way: String, text: String) -> void:
	var choice: OptionButton = control(way, "OptionButton")
	var index := range(choice.item_count).map(choice.get_item_text).find(text)
	check(index >= 0, "%s offers %s" % [way, text])
	choice.select(index)
	choice.item_selected.emit(index)
	await frames()


func mouse(which: MouseButton, is_down: bool, at := Vector2.ZERO) -> InputEventMouseButton:
	var event := InputEventMouseButton.new()
	event.button_index = which
	event.pressed = is_down
	event.position = at
	return event


func click_on(target: Control) -> void:
	EditorInterface.get_inspector().ensure_control_visible(target)
	await frames()
	await click(MOUSE_BUTTON_LEFT, target.get_global_rect().get_center())


func click(which: MouseButton, at: Vector2) -> void:
	var motion := InputEventMouseMotion.new()
	motion.position = at
	get_tree().root.push_input(motion, true)
	for is_down: bool in [true, false]:
		get_tree().root.push_input(mouse(which, is_down, at), true)
	await frames()


## Scrolls to a row.
func reach(way: String) -> EditorProperty:
	var inspector := EditorInterface.get_inspector()
	inspector.scroll_vertical += int(row(way).global_position.y - inspector.global_position.y) - 50
	await frames()
	return row(way)


func select(way: String) -> void:
	await click(MOUSE_BUTTON_LEFT, (await reach(way)).global_position + Vector2(40, 8))


## Drops something from a dock on the button that folds a row.
func drop(way: String, dragged: Dictionary) -> void:
	await reach(way)
	var target := control(way, "Button", func(found): return found.toggle_mode)
	var motion := InputEventMouseMotion.new()
	motion.position = target.get_global_rect().get_center()
	target.force_drag(dragged, null)
	get_tree().root.push_input(motion, true)
	get_tree().root.push_input(mouse(MOUSE_BUTTON_LEFT, false, motion.position), true)
	await frames()


## Chooses from a row's right-click menu. False if that has no such item.
func menu(way: String, text: String) -> bool:
	var frame := await reach(way)
	await click(MOUSE_BUTTON_RIGHT, frame.global_position + Vector2(40, 8))
	var popup: PopupMenu = frame.find_children("*", "PopupMenu", false, false)[0]
	var index := range(popup.item_count).map(popup.get_item_text).find(text)
	popup.hide()
	if index >= 0:
		popup.id_pressed.emit(popup.get_item_id(index))
	await frames()
	return index >= 0


## Drags an element by its grip to the lower edge of another's row.
func drag(way: String, below: String) -> void:
	var grip := button(way, "Drag to move")
	var target := row(below).get_global_rect().end - Vector2(0, 2)
	var motion := InputEventMouseMotion.new()
	motion.button_mask = MOUSE_BUTTON_MASK_LEFT
	motion.position = target - grip.global_position
	grip.gui_input.emit(motion)
	await frames()
	grip.gui_input.emit(mouse(MOUSE_BUTTON_LEFT, false, target - grip.global_position))
	await frames()


## Clicks a row's revert arrow, which is drawn at the end of its label.
func revert(way: String) -> void:
	var frame := await reach(way)
	var editors := frame.get_children().filter(func(child): return child is Control and child.visible and child.position.x > 0)
	var edge: float = editors.map(func(child): return child.position.x).min()
	await click(MOUSE_BUTTON_LEFT, frame.global_position + Vector2(edge - 14, 14))


## The editor joins changes to one property into one step if they come within a moment. After this
## the next change is a step of its own.
func begin_step() -> void:
	driver.get_undo_redo().clear_history()


## Checks that a change gives a property a value, in one step that can be undone and redone.
func changes(object: Object, property: String, change: Callable, expected: Variant, claim: String) -> void:
	var before: Variant = object.get(property)
	before = before.duplicate(true) if before is Array or before is Dictionary else before
	begin_step()
	await change.call()
	equal(object.get(property), expected, claim)
	await undo()
	equal(object.get(property), before, claim + ", undone")
	await redo()
	equal(object.get(property), expected, claim + ", redone")


## Chooses a node in the dialog that a row's Assign button opens.
func pick_node(way: String, node: Node) -> void:
	await press(way, "Assign...")
	var dialog: Window = row(way).find_children("*", "SceneTreeDialog", true, false)[0]
	check(dialog.visible, way + " opens the scene's tree")
	dialog.hide()
	dialog.emit_signal("selected", node.get_path())
	await frames()


func pick_resource(way: String, resource: Resource) -> void:
	var picker: EditorResourcePicker = control(way, "EditorResourcePicker")
	picker.edited_resource = resource
	picker.resource_changed.emit(resource)
	await frames()


## Saves a picture of the inspector, scrolled to a row, if a folder has been given.
func picture(title: String, way: String) -> void:
	for folder: String in OS.get_cmdline_user_args():
		var inspector := EditorInterface.get_inspector()
		get_tree().root.gui_release_focus()
		inspector.scroll_vertical += int(row(way).global_position.y - inspector.global_position.y)
		await frames(10)
		RenderingServer.force_draw()
		var image := get_tree().root.get_texture().get_image()
		image.get_region(inspector.get_global_rect()).save_png(folder.path_join(title + ".png"))


func shortcut(keys: int) -> void:
	var key := InputEventKey.new()
	key.keycode = keys & KEY_CODE_MASK
	key.shift_pressed = keys & KEY_MASK_SHIFT
	key.command_or_control_autoremap = true
	key.pressed = true
	get_tree().root.push_input(key)
	await frames()


func undo() -> void:
	get_tree().root.gui_release_focus()
	await shortcut(KEY_Z)


func redo() -> void:
	await shortcut(KEY_MASK_SHIFT | KEY_Z)


func is_told(text: String) -> bool:
	var labels := EditorInterface.get_editor_toaster().find_children("*", "Label", true, false)
	return labels.any(func(label): return text in label.text)
