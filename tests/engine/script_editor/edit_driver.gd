@tool
extends "res://exports_steps.gd"
## Scripts change, break and are mended while their scene is open.

const GAUGE := """(defmacro gauge [field changed]
  `(do (defgodot-export (~field : float 2.5)) (defgodot-signal ~changed)))
(gauge fuel fuel-changed)
"""


func _drive() -> void:
	var classes := ProjectSettings.get_global_class_list()
	check(classes.any(func(entry): return entry["class"] == &"Thing" and entry.base == &"Node2D"), "the class is listed")
	EditorInterface.open_scene_from_path(LEVEL)
	await settle()
	var first := save_level("at first")
	EditorInterface.reload_scene_from_path(LEVEL)
	await settle()
	check(save_level("reopened") == first, "reopening and saving changes nothing")

	edit("res://chest.tur", "(key : Node)", "(key : Node) (shine : float 0.25)")
	check(node("Chest").get("shine") == 0.25, "a new export shows with its default")
	edit("res://thing.tur", "(weight : float 1.0)", "(weight : float 1.0) (size : int 3)")
	check(node("Chest").get("size") == 3, "so does a new export of the base")

	edit("res://chest.tur", '"chest"', "mistake")
	check(not load("res://chest.tur").is_valid(), "the script is broken")
	save_level("while it is broken")
	edit("res://chest.tur", "mistake", '"chest"')
	edit("res://chest.tur", "(locks : int 2)", "(locks : int 5)")
	check(node("Chest").get("locks") == 5, "a value that was never set follows its default")
	save_level("once it is mended")

	edit("res://forge.tur", "n 1", "n mistake")
	check(load("res://chest.tur").reload(true) != OK, "the user of a broken module does not compile")
	save_level("while its module is broken")
	EditorInterface.reload_scene_from_path(LEVEL)
	await settle()
	save_level("reopened while its module is broken")
	edit("res://forge.tur", "mistake", "1")
	check(load("res://chest.tur").is_valid(), "mending the module mends its user")
	save_level("once its module is mended")

	edit("res://thing.tur", "(defgodot-script", GAUGE + "(defgodot-script")
	check(node("Chest").get("fuel") == 2.5 and node("Chest").has_signal("fuel_changed"), "a macro's export and signal show")

	check(not Engine.has_meta("ruler_loaded"), "top-level forms do not run in the editor")
	check(not node("Ruler").has_meta("twice"), "a setter does not run in the editor")
	edit("res://ruler.tur", ":tool false", ":tool true")
	check(node("Ruler").get_meta("twice", 0) == 8, "a script that becomes a tool runs, with its values")
	check(Engine.has_meta("ruler_loaded"), "so do its top-level forms")
	edit("res://ruler.tur", "(defn set-length", "(defn appraise [loot : Loot] : int (inc! loot.worth) loot.worth)\n(defn set-length")
	var loot: Resource = node("Chest").get("loot").duplicate()
	check(node("Ruler").call("appraise", loot) == 41 and loot.get("worth") == 41, "a tool reads and writes the exports of a script that is no tool")
	edit("res://ruler.tur", ":tool true", ":tool false")
	node("Ruler").remove_meta("twice")
	node("Ruler").set("length", 4)
	check(not node("Ruler").has_meta("twice"), "it stops running again")
	save_level("after being a tool")

	await change_exports()
