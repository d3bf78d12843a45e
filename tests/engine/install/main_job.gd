extends SceneTree
## What an installation is for: a Turmeric script loads, runs on a node, saves and loads again.


func _initialize():
	var node := Node.new()
	node.set_script(load("res://doubler.tur"))
	root.add_child(node)
	ResourceSaver.save(node.get_script(), "user://copy.tur")
	print("doubled: ", node.double(21), ", saved: ", load("user://copy.tur").is_valid())
	quit()
