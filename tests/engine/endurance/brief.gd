extends SceneTree
## A game that ends with scripts alive, tasks waiting and a pool thread that has run one.


func _initialize() -> void:
	await process_frame
	root.add_child(load("res://mote.tscn").instantiate())
	var visitor: Node = load("res://visitor.tscn").instantiate()
	root.add_child(visitor)
	print("total ", visitor.total_on_the_pool())
	await process_frame
	quit()
