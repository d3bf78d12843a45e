extends Case


func run() -> void:
	var bell: Node = spawn("bell.tur")
	var second: Node = spawn("bell.tur")
	bell.listen(bell)
	second.listen(bell)
	bell.ring(2)
	expect_output(["method 2", "closure 2", "function 2", "bound 2 x", "method 2", "closure 2", "function 2", "bound 2 x"])
	equal(bell.stop(bell), false)
	bell.ring(3)
	equal(bell.heard, 2)
	equal(second.heard, 5)
	expect_output(["closure 3", "bound 3 x", "method 3", "closure 3", "function 3", "bound 3 x"])

	bell.start()
	expect_output(["waiting", "caller goes on", "waiting"])
	bell.tick.emit()
	expect_output(["awaited 7"])
	equal(bell.peek(second), 5)
	equal(bell.depth(3), 3)
