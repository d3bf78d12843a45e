extends SceneTree
## Prints what scripts get from the files that the editor has saved.


func _initialize() -> void:
	var scene: Node = load("res://main.tscn").instantiate()
	print(scene.get_node("Guard").describe())
	print(scene.get_node("Chest").describe())
	scene.free()
	quit()
