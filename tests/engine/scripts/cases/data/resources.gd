extends Case
## A resource is stored as a reference to its file, and is loaded by the rules for dependencies.


func run() -> void:
	var clerk: RefCounted = spawn("ledger.tur")
	var ramp: Gradient = load(beside("dusk.tres"))
	var stall: PackedScene = load(beside("stall.tscn"))
	var data: Dictionary = bytes_to_var(var_to_bytes(clerk.shelve(ramp, null, stall)))
	equal(data.icon["$resource"], beside("dusk.tres"))
	equal(clerk.unshelve(data), [ramp, null, stall])
	# As an export stores it.
	equal(clerk.unshelve({"icon": ramp, "any": ramp, "scene": null}), [ramp, ramp, null])
	# The file has moved since.
	data.icon = {"$resource": "res://elsewhere.tres", "uid": "uid://b6dusk1ramp2x"}
	equal(clerk.unshelve(data), [ramp, null, stall])

	var planted := write("planted.tres", FileAccess.get_file_as_bytes(beside("ledger.tur")))
	var refusals := {
		beside("ledger.tur"): "is code and not data",
		beside("resources.gd"): "is code and not data",
		beside("stall.tscn"): "is a scene, where no PackedScene is expected",
		beside("none.tres"): "does not exist",
		planted: "is outside the project",
		"res://../outside.tres": "is outside the project",
	}
	for path: String in refusals:
		var answer: Variant = clerk.unshelve({"icon": null, "any": {"$resource": path}})
		check(answer is String and answer.begins_with("error: any: ") and refusals[path] in answer, str(answer))
	equal(clerk.unshelve({"icon": "res://a.tres", "any": null}), 'error: icon: expected Gradient, found "res://a.tres"')
	equal(clerk.unshelve({"icon": Curve.new(), "any": null}), "error: icon: expected Gradient, found Curve")

	# What could not be read again is not written.
	clerk.shelve(Gradient.new(), null, null)
	expect_error("icon: Gradient cannot be stored: it has no file of its own", "ledger.tur:39")
	clerk.shelve(null, stall, null)
	expect_error("is a scene, where no PackedScene is expected", "ledger.tur:39")
