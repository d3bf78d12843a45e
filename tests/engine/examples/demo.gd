extends "player.gd"


func _play() -> void:
	await open("res://kitchen.tscn")
	var kitchen = current_scene
	var bowl = kitchen.get_node("Bowl")
	check(kitchen.drop_period == 0.22, "the scene's saved value is used")

	await frames(720)
	check(kitchen.best >= 10, "left alone it scores, here %d" % kitchen.best)
	check(kitchen.get_node("%Score").text.contains("Best %d" % kitchen.best), "the score is shown")
	check(kitchen.get_node("%Hint").visible, "it says that it is playing itself")
	screenshot("demo")

	await hold(KEY_LEFT, 120)
	check(bowl.position.x <= 84.0, "the left arrow takes the bowl to the wall")
	check(not kitchen.get_node("%Hint").visible, "the hint goes once a key is pressed")
	var before: float = bowl.position.x
	await hold(KEY_D, 30)
	check(bowl.position.x > before + 200.0, "D moves it right")

	var finals := []
	kitchen.connect("round_over", finals.append)
	kitchen.score = 9
	for _life in kitchen.lives:
		kitchen.burn()
	check(finals == [9] and kitchen.score == 0 and kitchen.lives == 3, "the last life ends the round")
