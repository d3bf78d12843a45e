extends Case
## An override may await where its base does not, and callers that were compiled for the base cope.


func run() -> void:
	var archer: Node = spawn("archer.tur")
	archer.rush()
	archer.duel()
	expect_output(["aiming", "rushed on", "aiming"])
	archer.aimed.emit()
	expect_output(["struck", "struck", "dealt 6"])
	equal(archer.count(2), 20)
	equal(archer.score(), 3)
	equal(archer.rename(adopt(Node.new())), "Foe")

	archer.stumble()
	archer.aimed.emit()
	expect_error("division by zero", "archer.tur:11")
