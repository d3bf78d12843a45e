extends "player.gd"

const SAVE := "user://player.journey"


func _play() -> void:
	await open("res://menu.tscn")
	check(current_scene.get_node("%Continue").disabled, "there is nothing to continue at first")
	await frames(40)
	check(current_scene.get_node("%Title").modulate != Color.WHITE, "the title glows")
	screenshot("platformer-menu")
	await hold(KEY_ENTER, 2)
	await frames(45)
	check(current_scene.name == "Level", "Enter starts a new game")

	var keeper: CharacterBody2D = current_scene.get_node("Keeper")
	check(keeper.is_on_floor(), "the keeper lands on the stones")
	await hold(KEY_RIGHT, 30)
	check(status() == "Level 1    Lanterns 1 of 3", "walking past a lantern lights it: " + status())
	var ground := keeper.position.y
	await hold(KEY_UP, 20)
	check(keeper.position.y < ground - 90.0, "up jumps")
	screenshot("platformer")

	await hold(KEY_ESCAPE, 2)
	var height := keeper.position.y
	await frames(10)
	check(paused and keeper.position.y == height, "Escape pauses")
	await hold(KEY_ENTER, 2)
	check(not paused, "Resume goes on")

	keeper.position = Vector2(540, 690)
	await frames(20)
	check(keeper.position.x == 100.0, "a fall leads back to the start")

	for lantern in current_scene.find_children("*", "Area2D", false, false):
		keeper.position = lantern.position
		await frames(5)
	await frames(60)
	check(status() == "Level 2    Lanterns 0 of 4", "the last lantern ends the level: " + status())

	check(next_run() == [1, 3, 1], "the next run finds the saved game")
	await open("res://menu.tscn")
	check(current_scene.get_node("%Continue").text == "Continue from level 2", "the menu offers it")

	put("user://journey.cfg", "[journey]\n\nlevel=5\nlit=17\n")
	put(SAVE, '{"format": "journey", "version": 1, "data": {"level": 4, "lit": 14}}')
	check(next_run() == [4, 14, 4], "a save of version 1 is upgraded")
	next_run()
	put(SAVE, "{")
	check(next_run() == [4, 14, 4], "a damaged save gives way to its backup")
	DirAccess.remove_absolute(SAVE)
	DirAccess.remove_absolute(SAVE + ".bak")
	check(next_run() == [5, 17, 5], "so is one in the settings file")
	check(lines_on_saving() <= 10, "saving takes %d lines beside its types" % lines_on_saving())


## What a new run starts with, once it has saved it.
func next_run() -> Array:
	var journal: Node = load("res://journey.tur").new()
	root.add_child(journal)
	journal.save()
	var saved: Resource = ResourceLoader.load(SAVE, "", ResourceLoader.CACHE_MODE_IGNORE)
	return [saved.level, saved.lit, saved.furthest]


## All the code of the two scripts, but for the types and the rules of the game.
func lines_on_saving() -> int:
	var code := FileAccess.get_file_as_string("res://journey_file.tur")
	code += FileAccess.get_file_as_string("res://journey.tur").get_slice("(defn restart", 0)
	var other := RegEx.create_from_string(r"^\s*($|;|\(defstruct|\(defgodot-script|:fields)")
	return Array(code.split("\n")).filter(func(line: String) -> bool: return not other.search(line)).size()


func put(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func status() -> String:
	return current_scene.get_node("%Status").text
