@tool
extends "res://dock.gd"
## A `defformat` in the editor, with nothing enabled.

const FERRY := "res://quests/ferry.quest"
const SCRIPT := "res://quest_file.tur"

const SECOND_VERSION := """(import rates :refer [PENCE])
(defstruct Quest [(title : cstr "Untitled") pence : int prize : (Option Gradient)])
(defdata Stage (Open) (Paid int))
(defstruct QuestV1 [title : cstr reward : int prize : (Option Gradient) (stage : Stage (Open))])
(defn in-pence [old : QuestV1] (Quest old.title (* PENCE old.reward) old.prize))
(defformat QuestFile :type Quest :extension "quest" :version 2 :from [(1 in-pence)])
"""


func _drive() -> void:
	check(listing(FERRY) == "TurmericFormatResource", "the dock lists the file")
	var uid: String = text_of(FERRY + ".uid")
	check(load(uid.strip_edges()).title == "Ferry", "the file has a UID")
	await _create("res://quests/new.quest")

	await send("res://prizes/rainbow.tres", "res://quests/")
	check('"res://quests/rainbow.tres"' in text_of(FERRY), "a reference follows a move")
	await edit_and_save(FERRY, "reward", 8)
	check('"reward": 8' in text_of(FERRY), "the inspector's edit is saved")
	await edit_and_save(FERRY, "stage", {"Paid": 3})
	check('"stage": {"Paid": 3}' in text_of(FERRY), "so is that of a sum")

	ResourceSaver.save(Gradient.new(), "res://prizes/gold.tres")
	await settle()
	var golden: Resource = load("res://quests/new.quest")
	golden.prize = load("res://prizes/gold.tres")
	check(ResourceSaver.save(golden) == OK and "uid://" in text_of(golden.resource_path), "a reference has its UID")
	await settle()
	await send("res://prizes/gold.tres", "res://quests/")
	check('"res://quests/gold.tres"' in text_of(golden.resource_path), "its path follows a move too")

	put("res://quests/broken.quest", text_of(FERRY).replace('"reward": 8', '"reward": "much"'))
	check(load("res://quests/broken.quest") == null, "a damaged file does not load")
	DirAccess.remove_absolute("res://quests/broken.quest")

	var ferry: Resource = load(FERRY)
	await _rewrite(SECOND_VERSION.replace(":extension", ":ext"))
	check(listing(FERRY) != "" and text_of(FERRY + ".uid") == uid, "files outlast a half-typed form")
	await _rewrite(SECOND_VERSION)
	check(ferry.get("pence") == 80, "the open file is upgraded with its format")

	put("res://rumour_file.tur", '(defformat RumourFile :type cstr :extension "rumour")')
	put("res://a.rumour", '{"format": "rumour", "version": 1, "data": "wolves"}')
	files.scan()
	await until(func() -> bool: return listing("res://a.rumour") != "", "a new format's files appear")
	await settle()
	check(load("res://a.rumour").value == "wolves", "the new format loads")

	put("res://tale_file.tur", '(defformat TaleFile :type Unknown :extension ["tale" "rumour"])')
	put("res://a.tale", '{"format": "tale", "version": 1, "data": 0}')
	files.scan()
	await until(func() -> bool: return listing("res://tale_file.tur") != "", "a second format appears")
	await settle()
	check(load("res://a.tale") == null, "a format that does not compile loads nothing")
	DirAccess.remove_absolute("res://a.tale")
	DirAccess.remove_absolute("res://tale_file.tur")
	files.scan()
	await settle()


## As Create New Resource does: by the class list, and in a form that the saver offers.
func _create(path: String) -> void:
	var listed := ProjectSettings.get_global_class_list().filter(func(it: Dictionary) -> bool: return it["class"] == "QuestFile")
	check(listed.size() == 1 and ClassDB.is_parent_class(listed[0].base, "Resource"), "the class is a listed resource")
	check(listed[0].icon == "res://addons/turmeric/icons/TurmericScript.svg", "it has its icon")
	var made: Resource = ClassDB.instantiate(listed[0].base)
	made.set_script(load(listed[0].path))
	check("quest" in ResourceSaver.get_recognized_extensions(made), "the save dialog offers the extension")
	check(ResourceSaver.save(made, path, ResourceSaver.FLAG_CHANGE_PATH) == OK, "a new resource is saved")
	check('"title": "Untitled"' in text_of(path), "it has the type's defaults")
	await settle()


func _rewrite(source: String) -> void:
	put(SCRIPT, source)
	ResourceLoader.load(SCRIPT, "", ResourceLoader.CACHE_MODE_REPLACE)
	files.update_file(SCRIPT)
	files.scan()
	await settle()
