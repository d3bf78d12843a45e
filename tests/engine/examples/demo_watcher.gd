extends Node
## Says when the player has moved the demo's bowl to a wall.

var said := ""


func _process(_delta: float) -> void:
	var bowl: Node2D = get_tree().current_scene.get_node("Bowl")
	var wall := "left" if bowl.position.x <= bowl.radius else "right" if bowl.position.x >= 960 - bowl.radius else ""
	if wall and wall != said and not bowl.steers_itself():
		said = wall
		print("steered to the %s wall" % wall)
