extends Case


func run() -> void:
	var probe: Node = spawn("values.tur")
	for name: String in ["places", "containers", "crossing", "dynamic", "globals", "generic", "text"]:
		probe.call(name)
	equal(probe.maybe(true), 3)
	equal(probe.maybe(false), null)
	equal(probe.or_zero(null), 0)
	equal(probe.or_zero(5), 5)
	equal(probe.weigh(probe.loot()), 7)
	equal(probe.twice(func(n: int) -> int: return n + 3), 7)
	equal(probe.adder(2).call(5), 7)
	probe.wrong_class()
	expect_error("expected Label")
