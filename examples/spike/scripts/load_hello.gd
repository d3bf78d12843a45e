extends SceneTree
## Loads a Turmeric script as any other resource, and says whether it compiled.
##
## godot --headless --path examples/spike --script res://scripts/load_hello.gd


func _initialize() -> void:
	var script := load("res://scripts/hello.tur") as TurmericScript
	if script == null:
		quit(1)
		return
	print("loaded: %s is_valid=%s" % [script, script.is_valid()])
	quit(0 if script.is_valid() else 1)
