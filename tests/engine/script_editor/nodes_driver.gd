@tool
extends "res://steps.gd"
## The nodes inside an export stay with it through renaming, undoing, and a script that breaks.

const ROUTE := "res://route.tur"
const SCENE := "res://route.tscn"


func _drive() -> void:
	var root := Node.new()
	root.name = "Road"
	for title: String in ["Route", "Inn"]:
		var child := Node.new()
		child.name = title
		root.add_child(child)
		child.owner = root
	root.get_child(0).set_script(load(ROUTE))
	var scene := PackedScene.new()
	scene.pack(root)
	ResourceSaver.save(scene, SCENE)
	root.free()
	EditorInterface.open_scene_from_path(SCENE)
	await settle()

	var stop := {"at": node("Inn"), "sign": ^"../Inn", "wait": 2.0}
	node("Route").set("first", stop)
	node("Route").set("goals", ["Rest", {"Visit": stop}])
	await _reopen()
	_check_stops("Inn", "reopened")

	_rename(node("Inn"), "Tavern")
	_check_stops("Tavern", "renamed")
	var history := get_undo_redo().get_history_undo_redo(get_undo_redo().get_object_history_id(node("Route")))
	history.undo()
	_check_stops("Inn", "with the renaming undone")
	history.redo()
	await _reopen()
	_check_stops("Tavern", "renamed and reopened")

	edit(ROUTE, ":tool false", ":tool true")
	_check_stops("Tavern", "as a tool")
	node("Route").set("goals", [])
	EditorInterface.save_scene_as(SCENE, false)
	check("goals/value = []" in FileAccess.get_file_as_string(SCENE), "an export that has had nodes keeps its name")
	node("Route").set("goals", ["Rest", {"Visit": node("Route").get("first")}])
	_rename(node("Tavern"), "Hall")
	await _reopen()
	_check_stops("Hall", "renamed as a tool")
	edit(ROUTE, ":tool true", ":tool false")

	# A copy of the script that has never compiled says nothing of what its exports are.
	EditorInterface.save_scene_as(SCENE, false)
	var source := FileAccess.get_file_as_string(ROUTE)
	_write("res://broken.tur", source.replace("1.0", "mistake"))
	_write("res://broken.tscn", FileAccess.get_file_as_string(SCENE).replace("uid=", "was=").replace(ROUTE, "res://broken.tur"))
	EditorInterface.open_scene_from_path("res://broken.tscn")
	await settle()
	await _reopen()
	edit("res://broken.tur", "mistake", "1.0")
	_check_stops("Hall", "saved while broken, and mended")
	await _reopen()
	_check_stops("Hall", "mended and reopened")


func _check_stops(title: String, when: String) -> void:
	var stop := {"at": node(title), "sign": NodePath("../" + title), "wait": 2.0}
	var found := [node("Route").get("first"), node("Route").get("goals")]
	check(found == [stop, ["Rest", {"Visit": stop}]], "%s, the stops are whole: %s" % [when, found])


## Renames a node as the scene dock does, which first mends each `NodePath` that leads to it.
func _rename(renamed: Node, title: String) -> void:
	var dock := EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false)[0]
	var trees := dock.find_children("*", "SceneTreeEditor", true, false)
	get_undo_redo().create_action("Rename", UndoRedo.MERGE_DISABLE, renamed)
	for tree: Node in trees:
		tree.emit_signal("node_prerename", renamed, title)
	get_undo_redo().add_undo_property(renamed, "name", renamed.name)
	get_undo_redo().add_do_property(renamed, "name", title)
	get_undo_redo().commit_action()


func _reopen() -> void:
	var path := EditorInterface.get_edited_scene_root().scene_file_path
	EditorInterface.save_scene_as(path, false)
	EditorInterface.reload_scene_from_path(path)
	await settle()


func _write(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
