extends Case
## `drop` sees the changes that GDScript has made inside an export.


func run() -> void:
	var locker: Node = spawn("locker.tur")
	locker.shelf.padlock.code = 2
	equal(locker.code(), 2)
	expect_output([])
	locker.free()
	expect_output(["opened 2"])

	# No call comes between this change and the end.
	locker = spawn("locker.tur")
	locker.shelf.padlock.code = 3
	locker.free()
	expect_output(["opened 3"])

	locker = spawn("locker.tur")
	locker.spares.append({"code": 4})
	equal(locker.code(), 1)
	locker.spares[0].code = 5
	equal(locker.code(), 1)
	expect_output([])
	locker.spares.clear()
	equal(locker.code(), 1)
	expect_output(["opened 5"])
	locker.free()
	expect_output(["opened 1"])
