extends "_files.gd"
## What a typed save does beside writing its file.


func run() -> void:
	var path := fresh("slots-%d" % randi()).path_join("first/slot.voyage")
	equal(purser.write(1, path), null)
	var held: Resource = load(path)
	equal(purser.write(2, path), null)
	equal([held.days, load(path).days], [2, 2])

	# A script that passes over the result still shows why nothing was saved.
	equal(purser.write(1, path.path_join("inner.voyage"))[0], ERR_CANT_OPEN)
	expect_error("Cannot save")
	equal(purser.days(path + ".absent"), [ERR_FILE_NOT_FOUND, 0, "there is no such file"])
