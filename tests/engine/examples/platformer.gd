extends "player.gd"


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

	var next_run = load("res://journey.tur").new()
	root.add_child(next_run)
	check(next_run.level == 1 and next_run.lit == 3, "the next run finds the saved game")
	await open("res://menu.tscn")
	check(current_scene.get_node("%Continue").text == "Continue from level 2", "the menu offers it")


func status() -> String:
	return current_scene.get_node("%Status").text
