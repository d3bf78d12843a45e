extends Case
## A base script's alias keeps its refinement under each name that reaches it.


func run() -> void:
	var kettle: Node = load(beside("kettle.tur")).new()
	equal([kettle.bare(99), kettle.qualified(100)], [99, 100])
	kettle.bare(101)
	expect_error("Refinement failed", "kettle.tur:4")
	kettle.qualified(101)
	expect_error("Refinement failed", "kettle.tur:5")
	kettle.free()
