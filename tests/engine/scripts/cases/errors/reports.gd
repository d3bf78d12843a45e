extends Case
## A run-time error ends one call, names its file and line, and the game goes on.


func run() -> void:
	var faulty: Node = spawn("faulty.tur")
	equal(faulty.outer(0), 0)
	var error := expect_error("zero", "faulty.tur:6")
	equal(error.get("function"), "divide")
	check("faulty.tur:9" in str(error), str(error))
	expect_output(["cleaned up"])

	faulty.target_x()
	expect_error("null", "faulty.tur:12")
	faulty.target = Node2D.new()
	faulty.target.free()
	faulty.target_x()
	expect_error("freed", "faulty.tur:12")

	faulty.ask(self)
	expect_error("argument", "faulty.tur:22")
	faulty.ask(5)
	expect_error("get-child", "faulty.tur:22")
	equal(faulty.pick([1, 2, 3], -1), 3)
	faulty.pick([1, 2, 3], 3)
	expect_error("index 3", "faulty.tur:25")

	var before: int = faulty.frames
	await frames(3)
	check(faulty.frames > before)
	equal(faulty.outer(5), 3)
