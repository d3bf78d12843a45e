extends "player.gd"


func _play() -> void:
	await open("res://courtyard.tscn")
	var walker: CharacterBody3D = current_scene.get_node("Walker")
	var camera: Camera3D = current_scene.get_node("Camera")
	var crates := get_nodes_in_group("crates")
	check(crates.size() == 6, "three rows hold six crates")
	await frames(30)
	screenshot("courtyard")

	await hold(KEY_SPACE, 20)
	check(walker.position.y > 0.8, "space jumps")
	await frames(60)
	check(walker.is_on_floor(), "it comes down again")

	await hold(KEY_UP, 100)
	check(walker.position.z < -2.0, "up walks away from the camera")
	var farthest: float = crates.map(func(crate): return crate.position.z).min()
	check(farthest < -3.5, "it pushes the crates, here to %f" % farthest)
	await frames(60)
	var boom := camera.position - walker.position
	check(boom.distance_to(Vector3(0, 4.5, 8)) < 0.3, "the camera follows")

	var drag := InputEventMouseMotion.new()
	drag.button_mask = MOUSE_BUTTON_MASK_LEFT
	drag.relative = Vector2(-196, 0)
	drag.position = Vector2(50, 50)
	root.push_input(drag, true)
	await frames(60)
	check(camera.position.x - walker.position.x > 7.0, "dragging swings it a quarter turn")
