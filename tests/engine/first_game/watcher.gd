extends Node
## Holds the down key in the tutorial's game, and ends it after two laps.


func _process(_delta: float) -> void:
	Input.action_press("ui_down")
	var game := get_tree().current_scene
	if game.get_node("Label").text == "Laps: 2":
		print("two laps, steered: ", game.get_node("Runner").position.y > 0)
		get_tree().quit()
