extends "samples.gd"
## Takes each value through each way of storing it.

var routes := {}


func _initialize() -> void:
	var count := 0
	for carrier: Node in carriers:
		for index: int in carrier.count():
			through_data(carrier, index)
			through_exports(carrier, index)
			var file := "user://value.%s" % carrier.name.replace("_", "")
			compare("defformat", carrier, index, carrier.through_file(index, file))
			count += 1
	print("%d values came back through %s" % [count, ", ".join(routes.keys())])
	quit(failures)


func compare(route: String, carrier: Node, index: int, found: Variant, is_text := false) -> void:
	routes[route] = true
	super(route, carrier, index, found, is_text)


func through_data(carrier: Node, index: int) -> void:
	var data: Variant = carrier.as_data(index)
	compare("data", carrier, index, carrier.of_data(data))
	compare("JSON", carrier, index, carrier.of_json(carrier.as_json(index)))
	var file := FileAccess.open("user://value.bin", FileAccess.WRITE_READ)
	file.store_var(data)
	file.seek(0)
	compare("store_var", carrier, index, carrier.of_data(file.get_var()))
	compare("var_to_str", carrier, index, carrier.of_data(str_to_var(var_to_str(data))), true)


func through_exports(carrier: Node, index: int) -> void:
	carrier.hold(index)
	var twin := carrier.duplicate()
	compare("duplicate", carrier, index, twin.held())
	twin.free()

	var keeper: Resource = load("res://%s/keeper.tur" % carrier.name).new()
	keeper.hold(index)
	for ending: String in [".tres", ".res"]:
		compare(ending, carrier, index, reloaded(keeper, ending).held(), ending == ".tres")

	var scene := PackedScene.new()
	scene.pack(carrier)
	for ending: String in [".tscn", ".scn"]:
		var copy: Node = reloaded(scene, ending).instantiate()
		compare(ending, carrier, index, copy.held(), ending == ".tscn")
		copy.free()


func reloaded(resource: Resource, ending: String) -> Resource:
	ResourceSaver.save(resource, "user://value" + ending)
	return ResourceLoader.load("user://value" + ending, "", ResourceLoader.CACHE_MODE_IGNORE)
