extends Case
## An assignment that is reported as wrong changes nothing, however the object was made.

const MINE := {"name": "mine", "carats": 3}


func run() -> void:
	var vault: Resource = spawn("vault.tur")
	vault.best = MINE
	_refuses(vault)
	_refuses(vault.duplicate())
	for file: String in ["vault.tres", "vault.res"]:
		var path := write(file, "")
		equal(ResourceSaver.save(vault, path), OK)
		_refuses(load(path))

	# A file may be older than the script, and have a field that is gone.
	var stored := write("older.tres", "")
	equal(ResourceSaver.save(vault, stored), OK)
	var older := FileAccess.get_file_as_string(stored).replace('"carats": 3', '"carats": 4, "cut": 2')
	equal(load(write("older.tres", older)).best, {"name": "mine", "carats": 4})

	var caravan: Node = spawn("caravan.tur")
	caravan.lead.wheels = 6
	var scene := PackedScene.new()
	equal(scene.pack(caravan), OK)
	caravan = scene.instantiate()
	for _place: String in ["outside the tree", "inside it"]:
		caravan.lead = {"weels": 2}
		expect_error("`lead` has no field `weels`", "caravan.tur:5")
		equal(caravan.lead.wheels, 6)
		caravan.lead = caravan.lead.merged({"wheels": 2, "colour": 1}, true)
		expect_error("`lead` has no field `colour`", "caravan.tur:5")
		equal(caravan.lead.wheels, 6)
		if not caravan.is_inside_tree():
			add_child(caravan)


func _refuses(vault: Resource) -> void:
	equal(vault.best, MINE)
	vault.best = {"nmae": "x", "karats": 1}
	expect_error("`best` has no field `nmae` or `karats`", "vault.tur:5")
	vault.best = {"name": "x", "carats": 1, "cut": 2}
	expect_error("`best` has no field `cut`", "vault.tur:5")
	vault.gems = [MINE, {"name": "x", "carats": 1, "cut": 2}] as Array[Dictionary]
	expect_error("`gems[1]` has no field `cut`", "vault.tur:8")
	vault.spare = {"nmae": "x"}
	expect_error("`spare` has no field `nmae`", "vault.tur:10")
	vault.latches = ["Open", "Barred"]
	expect_error("`latches[1]` is a Latch, which has no variant `Barred`", "vault.tur:6")
	vault.gems = [MINE, {"nmae": "x"}] as Array[Dictionary]
	expect_error("`gems[1]` has no field `nmae`", "vault.tur:8")
	vault.gems.append({"nmae": "x"})
	equal([vault.best, vault.spare, vault.latches, vault.gems], [MINE, null, [], []])
	expect_error("`gems[0]` has no field `nmae`", "vault.tur:8")
	var saved := var_to_str(vault)
	check("nmae" not in saved and "Barred" not in saved, saved)
