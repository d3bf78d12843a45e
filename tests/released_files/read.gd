extends SceneTree
## Opens each stored file, and then what saving it again gives, and compares them with a fresh value.


func _initialize() -> void:
	var fresh := Resource.new()
	fresh.set_script(load("res://larder.tur"))
	fresh.stock()
	for ending: String in ["tres", "res", "tscn", "scn"]:
		var copy := "user://larder." + ending
		for path: String in ["res://stored/larder." + ending, copy]:
			var found := describe_and_save(path, copy)
			print("%s: %s" % [path, "whole" if found == fresh.describe() else found])
	var crate: Variant = FileAccess.open("res://stored/crate.bin", FileAccess.READ).get_var()
	print("crate.bin: %s" % ("whole" if load("res://reader.tur").new().is_full_crate(crate) else crate))
	var values: Dictionary = preload("oddments.gd").values("Blank")
	for path: String in ["res://stored/oddments.tres", "res://stored/oddments.res"]:
		var oddments := load(path)
		var found := values.keys().map(oddments.get)
		print("%s: %s" % [path, "whole" if found == values.values() else found])
	quit()


func describe_and_save(path: String, copy: String) -> String:
	var loaded := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	if not loaded is PackedScene:
		ResourceSaver.save(loaded, copy)
		return loaded.describe()
	var node: Node = loaded.instantiate()
	var description: String = node.describe()
	loaded.pack(node)
	ResourceSaver.save(loaded, copy)
	node.free()
	return description
