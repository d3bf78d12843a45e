@tool
extends "res://addons/driver/editor_driver.gd"
## What the drivers share.

const LEVEL := "res://level.tscn"
const SAVED := [
	'path="res://chest.tur"', 'label = "gold"', 'key = NodePath("../Ruler")', "loot = SubResource(",
	"worth = 40", "odds = Array[int]([1, 2])", "weight = 7.5", "length = 4",
	'guards = [NodePath("../Ruler")]', '"door": NodePath("..")',
]


func node(path: String) -> Node:
	return EditorInterface.get_edited_scene_root().get_node(path)


## Saves the open scene, checks that it has just the values it began with, and gives its text.
func save_level(when: String) -> String:
	EditorInterface.save_scene_as(LEVEL, false)
	var text := FileAccess.get_file_as_string(LEVEL)
	for line: String in SAVED:
		check(line in text, "%s, the scene keeps %s:\n%s" % [when, line, text])
	check("locks" not in text and "rivals" not in text, "%s, the scene stores no default:\n%s" % [when, text])
	return text


## Changes a script as the script editor does on saving.
func edit(path: String, old: String, new: String) -> void:
	var script: Script = load(path)
	check(old in script.source_code, "%s holds %s" % [path, old])
	script.source_code = script.source_code.replace(old, new)
	ResourceSaver.save(script, path, 96)
