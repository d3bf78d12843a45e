@tool
extends "res://hands.gd"
## Edits resources, saves them with what the other cases have made, and opens it all again.


func run(scene: Node) -> void:
	await _resource_in_a_struct(scene.get_node("Twin"))
	var quest := await _format()
	var before := _values(scene)
	EditorInterface.save_scene_as("res://main.tscn", false)
	var filed: Resource = ResourceLoader.load(quest.resource_path, "", ResourceLoader.CACHE_MODE_IGNORE)
	equal([filed.reward, filed.goals], [quest.reward, quest.goals], "an edited format's file is saved with the scene")
	# Godot's scene dock keeps a pointer to the inspected node through a reload, and may crash on it.
	await inspect(quest)
	EditorInterface.reload_scene_from_path("res://main.tscn")
	await driver.settle()
	var opened := EditorInterface.get_edited_scene_root()
	check(not is_instance_valid(scene), "the scene is made anew")
	equal(_values(opened), before, "the values in the scene that is opened again")
	equal(opened.get_node("Twin").best.icon.width, 32, "so is a resource in a struct")

	var chest := opened.get_node("Chest")
	equal(chest.lock.key, opened.get_node("Key"), "the node in a struct")
	await inspect(chest)
	await unfold("lock")
	check(button("lock/key", "Key") != null, "its row names it")
	await changes(chest, "lock", revert.bind("lock/key"), chest.lock.merged({"key": null}, true), "reverting it")
	await _inheriting_scene()


func _inheriting_scene() -> void:
	EditorInterface.open_scene_from_path("res://barrel.tscn")
	await frames()
	var barrel := EditorInterface.get_edited_scene_root()
	await inspect(barrel)
	await unfold("best")
	await changes(barrel, "best", revert.bind("best/count"), barrel.best.merged({"count": 2}, true), "reverting to the base scene")
	# Godot keeps what was copied until it has shut down, and then crashes if that holds a resource.
	await menu("best/count", "Copy Value")


func _format() -> Resource:
	var quest: Resource = load("res://ferry.quest")
	var glow: Texture2D = load("res://glow.tres")
	await inspect(quest)
	await unfold("reward")
	await changes(quest, "reward", pick_resource.bind("reward/icon", glow), {"pence": 5, "icon": glow}, "a format's struct")
	await unfold("goals")
	await press("goals", "Add Element")
	var goals := [{"Gather": {"item": "", "count": 3}}]
	await changes(quest, "goals", choose.bind("goals/0", "Gather"), goals, "a format's sum")
	await picture("format", "title")
	return quest


func _resource_in_a_struct(twin: Node) -> void:
	await inspect(twin)
	await unfold("best")
	await pick_resource("best/icon", GradientTexture1D.new())
	await click_on(control("best/icon", "Button", func(found): return found.toggle_mode))
	await changes(twin.best.icon, "width", slide.bind("width", 32), 32, "a resource unfolds in its row")


## Every export of every node, in which objects are named by their classes.
func _values(scene: Node) -> Dictionary:
	var values := {}
	for node: Node in scene.get_children():
		for property: Dictionary in node.get_property_list():
			if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and property.usage & PROPERTY_USAGE_EDITOR:
				values["%s.%s" % [node.name, property.name]] = _without_objects(node.get(property.name))
	return values


func _without_objects(value: Variant) -> Variant:
	if value is Array:
		return value.map(_without_objects)
	if value is Dictionary:
		var copy := {}
		for key: Variant in value:
			copy[key] = _without_objects(value[key])
		return copy
	return value.get_class() if value is Object else value
