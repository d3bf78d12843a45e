extends Case


func run() -> void:
	var crate: Node2D = adopt(load(beside("crate.tscn")).instantiate())
	expect_output(["init 3", "enter", "ready box 9 fragile"])
	equal(crate.drift, Vector2(1.5, -2))
	equal(crate.buddy, crate.get_node("Button"))
	equal(crate.weights, [0.5, 2.0])
	equal(crate.weights.get_typed_builtin(), TYPE_FLOAT)
	crate.get_node("Button").pressed.emit()
	equal(crate.presses, 1)

	crate.title = "chest"
	var packed := PackedScene.new()
	equal(packed.pack(crate), OK)
	var path := write("again.tscn", "")
	equal(ResourceSaver.save(packed, path), OK)
	var text := FileAccess.get_file_as_string(path)
	check('title = "chest"' in text and "hit_points = 9" in text and "presses" not in text, text)

	var twin: Node2D = crate.duplicate()
	equal(twin.title, "chest")
	twin.free()
	engine_log.take_lines()
	crate.free()
	expect_output(["exit"])
