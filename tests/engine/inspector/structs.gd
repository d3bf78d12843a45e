@tool
extends "res://hands.gd"

const SWORD := {"name": "sword", "count": 1, "rarity": 1, "tint": Color.WHITE, "icon": null, "stats": {"power": 2.5, "level": 1}}
const BLANK := {"name": "", "count": 0, "rarity": 0, "tint": Color.BLACK, "icon": null, "stats": {"power": 0.0, "level": 0}}

var chest: Node
var glow: Texture2D = load("res://glow.tres")


func run(scene: Node) -> void:
	chest = scene.get_node("Chest")
	await inspect(chest)
	await _rows()
	await _edits()
	await _nodes(scene)
	await _vectors()
	await _pages()
	await _clipboard(scene.get_node("Twin"))
	await _together(scene.get_node("Twin"))
	await _inherited(scene.get_node("Crate"))
	await _outdated(scene.get_node("Relic"))
	await _edited_script()


func best_with(fields: Dictionary) -> Dictionary:
	return chest.best.merged(fields, true)


func _rows() -> void:
	check(row("best/name") == null, "a struct starts folded")
	await unfold("best")
	await unfold("best/stats")
	var editors := {"name": "Text", "count": "Integer", "rarity": "Enum", "tint": "Color", "icon": "Resource", "stats/power": "Float"}
	for field: String in editors:
		equal(row("best/" + field).get_class(), "EditorProperty" + editors[field], "the editor of " + field)
	equal(control("best/icon", "EditorResourcePicker").base_type, "Texture2D", "the picker's class")
	equal(control("best/stats/level", "EditorSpinSlider").max_value, 255.0, "a narrow integer's range")
	check("How many are in the stack." in row("best/count").tooltip_text, "a field's comment is its tooltip")


func _edits() -> void:
	await changes(chest, "best", type.bind("best/name", "axe"), best_with({"name": "axe"}), "typing")
	await changes(chest, "best", slide.bind("best/count", 4), best_with({"count": 4}), "a number")
	await changes(chest, "best", choose.bind("best/rarity", "Epic"), best_with({"rarity": 2}), "an enum")
	await changes(chest, "best", pick_resource.bind("best/icon", glow), best_with({"icon": glow}), "a resource")
	await changes(chest, "best", slide.bind("best/stats/level", 9), best_with({"stats": {"power": 2.5, "level": 9}}), "a nested field")
	await changes(chest, "best", _paint.bind(Color.ORANGE), best_with({"tint": Color.ORANGE}), "a colour")
	await changes(chest, "best", revert.bind("best/count"), best_with({"count": 1}), "reverting a field")
	await changes(chest, "best", revert.bind("best/stats"), best_with({"stats": SWORD.stats}), "reverting a struct")


func _paint(colour: Color) -> void:
	var swatch: ColorPickerButton = control("best/tint", "ColorPickerButton")
	await click_on(swatch)
	swatch.get_picker().color = colour
	swatch.get_picker().color_changed.emit(colour)
	equal(chest.best.tint, colour, "the scene shows a colour while it is tried out")
	await frames()
	swatch.get_popup().hide()
	await frames()


func _nodes(scene: Node) -> void:
	await unfold("lock")
	var key := scene.get_node("Key")
	await changes(chest, "lock", pick_node.bind("lock/key", key), chest.lock.merged({"key": key}, true), "a node")
	check(button("lock/key", "Key") != null, "the row names the node")
	await picture("struct", "best")
	equal(row("lock/pins").get_class(), "EditorPropertyArray", "an engine container has Godot's editor")


func _vectors() -> void:
	await unfold("bag")
	await changes(chest, "bag", press.bind("bag", "Add Element"), [BLANK], "Add Element")
	await changes(chest, "bag", slide.bind("bag", 3), [BLANK, BLANK, BLANK], "Size")
	var rope := BLANK.merged({"name": "rope"}, true)
	await changes(chest, "bag", type.bind("bag/0/name", "rope"), [rope, BLANK, BLANK], "an element's field")
	await changes(chest, "bag", drag.bind("bag/0", "bag/1"), [BLANK, rope, BLANK], "dragging")
	check(row("bag/0/name") == null and row("bag/1/name") != null, "an element stays unfolded where it goes")
	await changes(chest, "bag", press.bind("bag/0", "Remove"), [rope, BLANK], "Remove")

	await unfold("grid")
	await press("grid", "Add Element")
	await press("grid/0", "Add Element")
	await changes(chest, "grid", slide.bind("grid/0/0", 7), [[7]], "a vector in a vector")

	await unfold("textures")
	await changes(chest, "textures", drop.bind("textures", {"type": "files", "files": ["res://glow.tres"]}), [glow], "dropping a file")
	await drop("textures", {"type": "files", "files": ["res://main.tscn"]})
	equal(chest.textures, [glow], "a file of another class is not taken")
	await changes(chest, "textures", slide.bind("textures", 0), [], "shortening")
	await press("textures", "Add Element")
	await changes(chest, "textures", pick_resource.bind("textures/0", glow), [glow], "a new element has a picker")


func _pages() -> void:
	chest.grid = [range(10000)]
	chest.notify_property_list_changed()
	await frames()
	check(row("grid/0/19") != null and row("grid/0/20") == null, "only a page has rows")
	await press("grid/0", "Last Page")
	await changes(chest, "grid", slide.bind("grid/0/9999", -1), [range(9999) + [-1]], "the last page")
	await press("grid/0", "Add Element")
	check(row("grid/0/10000") != null, "Add Element turns to the new page")
	await changes(chest, "grid", revert.bind("grid"), [], "reverting an export")


func _clipboard(twin: Node) -> void:
	await menu("best", "Copy Value")
	await changes(chest, "bag", menu.bind("bag/1", "Paste Value"), [chest.bag[0], chest.best], "pasting a struct")
	await unfold("bag/1")
	await slide("bag/1/count", 12)
	equal(chest.best.count, 1, "what was pasted is a copy")
	await picture("vec-of-structs", "bag")

	await select("bag/1/count")
	await shortcut(KEY_C)
	await select("best/count")
	await changes(chest, "best", shortcut.bind(KEY_V), best_with({"count": 12}), "Ctrl+C and Ctrl+V")

	var before: Dictionary = chest.best.duplicate(true)
	await menu("lock", "Copy Value")
	for way: String in ["best", "best/stats", "best/count"]:
		await menu(way, "Paste Value")
		equal(chest.best, before, "a paste of another type into " + way)
	check(is_told("best/stats: Stats has no field `key`"), "a refusal says why")

	await menu("bag", "Copy Value")
	await inspect(twin)
	await changes(twin, "bag", menu.bind("bag", "Paste Value"), chest.bag, "pasting into another node")


func _together(twin: Node) -> void:
	var selection := EditorInterface.get_selection()
	selection.clear()
	selection.add_node(chest)
	selection.add_node(twin)
	await driver.until(func(): return EditorInterface.get_inspector().get_edited_object().is_class("MultiNodeEdit"), "both are edited")
	await frames()
	await unfold("best")
	await changes(twin, "best", slide.bind("best/count", 30), SWORD.merged({"count": 30}, true), "one field of two nodes")
	equal([chest.best.name, chest.best.count], ["axe", 30], "each keeps its other fields")
	await undo()
	await driver.until(func(): return control("best/count", "EditorSpinSlider").value != 30, "the rows show what is undone", 5)
	await redo()
	selection.clear()
	await frames()


func _inherited(crate: Node) -> void:
	await inspect(crate)
	await unfold("best")
	var inherited: Dictionary = crate.best.duplicate(true)
	await type("best/name", "oar")
	await changes(crate, "best", revert.bind("best/name"), inherited, "reverting to what the scene gives")
	equal(inherited.name, "plank", "which is not the script's default")


func _outdated(relic: Node) -> void:
	await inspect(relic)
	await unfold("best")
	await picture("outdated", "best")
	await type("best/name", "jar")
	equal([relic.best.name, relic.best.count, relic.best.curse], ["jar", "two", 3], "an edit keeps what does not fit")
	check('expected int' in button("best/count", '"two"').tooltip_text, "a value of another type says why")
	await press("best/count", "Replace with the type's default")
	await press("best/curse", "Remove")
	equal([relic.best.count, relic.best.has("curse")], [0, false], "such values can be dropped")


func _edited_script() -> void:
	await inspect(chest)
	check(row("best/stats/power") != null, "what was unfolded stays so")
	var script: Script = chest.get_script()
	var source := script.source_code
	script.source_code = source.replace("level : uint8]", "level : uint8 (weight : float 1.5)]")
	script.reload()
	await driver.until(func(): return row("best/stats/weight") != null, "a new field gets a row", 5)
	script.source_code = source
	script.reload()
	await driver.until(func(): return row("best/stats/weight") == null, "and loses it", 5)
