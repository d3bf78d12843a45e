extends Case
## GDScript gets plain data, which survives every encoding and reads back by its type.

const PEAR := {"kind": "pear", "ripe_for": 2}


func run() -> void:
	var orchard: Node = spawn("orchard.tur")
	equal(orchard.pear(), PEAR)
	equal(orchard.forecast(), ["Calm", {"Rain": 3}, {"Wind": [1.5, 2.5]}])
	equal(orchard.basket(), {"label": "north", "fruit": [PEAR]})
	equal(orchard.lend_rows(), [{"height": 3}, {"height": 4}])
	equal(orchard.anything(), orchard.basket())
	equal(orchard.type_name(orchard.anything()), "Basket")
	equal(await orchard.lend_later(), [1, 2])
	equal([0, 1, 2].map(orchard.maybe).map(orchard.depth), [0, 1, 2])

	var heard := []
	orchard.picked.connect(func(fruit: Dictionary) -> void: heard.append(fruit))
	orchard.counted.connect(func(stock: Array) -> void: heard.append(stock), CONNECT_DEFERRED)
	orchard.announce()
	await frames(2)
	equal(heard, [PEAR, [1, 2]])

	var basket: Dictionary = orchard.basket()
	var copies := [bytes_to_var(var_to_bytes(basket)), str_to_var(var_to_str(basket)), basket.duplicate(true)]
	equal(copies.map(orchard.weigh), [1, 1, 1])
	equal(orchard.days(JSON.parse_string(JSON.stringify(orchard.pear()))), 2)

	# A copy is GDScript's own. No write could reach a shared value, so none is allowed.
	var pear: Dictionary = orchard.pear()
	pear.ripe_for = 5
	equal(orchard.days(pear), 5)
	check(basket.is_read_only() and basket.fruit.is_read_only() and basket.fruit[0].is_read_only())

	orchard.weigh({"label": "south", "fruit": [PEAR, {"kind": "fig", "ripe_for": "soon"}]})
	expect_error("fruit[1].ripe_for: expected int", "orchard.tur:26")
	orchard.days(self)
	expect_error("expected Fruit", "orchard.tur:25")

	equal([orchard.pear(), orchard.nettle()].map(orchard.name_of), ["fruit pear", "weed nettle"])
	equal([PEAR, {"Rain": 1}, "Calm", "Fog", {}].map(orchard.name_of), ["weed pear", "weather", "weather", "unknown", "unknown"])
