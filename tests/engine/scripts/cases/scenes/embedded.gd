extends Case
## A script with no file of its own is saved inside its scene.


func run() -> void:
	var node: Node = compile("(defgodot-script Inner :extends Node :exports ((n : int 1))\n(defn twice [] : int (* 2 n)))").new()
	node.n = 4
	var packed := PackedScene.new()
	packed.pack(node)
	node.free()
	for extension in ["tscn", "scn"]:
		var path := write("embedded." + extension, "")
		equal(ResourceSaver.save(packed, path), OK)
		var loaded: Node = adopt(load(path).instantiate())
		check(loaded.get_script().is_built_in())
		equal(loaded.twice(), 8)
