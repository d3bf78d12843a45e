extends Case


func run() -> void:
	var boiler: Node = spawn("boiler.tur")
	refinements(boiler)
	for x: float in [0.1 + 0.2, 1.0 / 3.0, 98765432.125, 1e15 + 0.5, -0.00002, 123.456]:
		equal(boiler.digits(x), str(x))
	equal(boiler.vector_digits(Vector2(0.1, 0)), str(Vector2(0.1, 0).x))

	boiler.seal_up()
	boiler.inspect_seal()
	expect_output([])
	await frames(2)
	expect_output(["inspected", "broke local"])
	boiler.free()
	expect_output(["broke field"])


func refinements(boiler: Node) -> void:
	var script: Script = boiler.get_script()
	equal(script.get_property_default_value("heat"), 20)
	equal(script.get_property_default_value("valve"), {"opening": 0.5})

	boiler.stoke(81)
	expect_error("Refinement failed", "boiler.tur:13")
	equal(boiler.heat, 20)
	boiler.set("heat", 101)
	expect_error("Refinement failed", "boiler.tur:8")
	equal(boiler.heat, 101)
	boiler.heat = 20
	boiler.limit = 500
	equal(boiler.limit, 100)

	boiler.fill(20)
	boiler.fill(21)
	expect_error("Refinement failed", "boiler.tur:14")
	boiler.record(101)
	expect_error("Refinement failed", "boiler.tur:15")

	boiler.open_valve(1.5)
	expect_error("Refinement failed", "boiler.tur:16")
	equal(boiler.valve["opening"], 0.5)
	boiler.set("valve", {"opening": 2.0})
	expect_error("Refinement failed", "boiler.tur:8")
	equal(boiler.valve["opening"], 2.0)

	for way: int in 6:
		equal(boiler.store(way, 100), "1001" if way < 4 else "1100")
		boiler.store(way, 101)
		expect_error("Refinement failed", "boiler.tur:%d" % (34 + way))

	boiler.whistle(100)
	boiler.whistle(101)
	expect_error("Refinement failed", "boiler.tur:17")
	boiler.whistle_by_name(101)
	expect_error("Refinement failed", "boiler.tur:18")
