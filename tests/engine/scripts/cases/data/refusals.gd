extends Case
## Data that is not of the type, or is past the limits, and types that are not data.

const Forms := preload("forms.gd")


func run() -> void:
	var clerk: RefCounted = spawn("ledger.tur")
	var changed := func(field: String, value: Variant) -> Variant:
		return clerk.again(Forms.SAMPLE.merged({field: value}, true))
	equal(changed.call("wares", [{"name": "a"}, {"name": "b", "cost": "two"}]),
			'error: wares[1].cost: expected int, found "two"')
	equal(changed.call("deals", [{"Loan": {"days": 256}}]),
			"error: deals[0].Loan.days: expected uint8, from 0 to 255, found 256")
	equal(changed.call("deals", ["Gfit"]), 'error: deals[0]: Deal has no variant "Gfit"; did you mean "Gift"?')
	equal(changed.call("stock", {"tea": 1.5}), 'error: stock["tea"]: expected int, found 1.5')
	equal(changed.call("stalls", {Vector2(0.5, 1): "a"}),
			"error: stalls[key 0]: expected Vector2i, which is 2 numbers, found Vector2(0.5, 1.0)")
	equal(changed.call("tint", [1, 1, "x", 1]), 'error: tint[2]: expected float, found "x"')
	equal(clerk.again(null), "error: expected Ledger, found null")

	var ring := []
	ring.append(ring)
	check("holds itself, or nests more than 256 deep" in clerk.loose_of_data(ring))
	clerk.loose_json(ring)
	expect_error("holds itself", "ledger.tur:34")
	ring.clear()
	clerk.ring()
	expect_error("next.next.next.next.next.next ... .next", "ledger.tur:47")
	clerk.nul()
	expect_error("[0].name: the engine's strings cannot hold the character NUL", "ledger.tur:48")

	# Twenty arrays that stand for a terabyte.
	var tower := ["x".repeat(1 << 20)]
	for _storey: int in 20:
		tower = [tower, tower]
	check("more than 256 MiB of text" in clerk.loose_of_data(tower))

	refuse("(defstruct Pin [at : Node2D])\n(defn f [pin : Pin] (to-data [pin]))",
			"the `Node2D` in the field `at` of `Pin` is an object and no resource", 2)
	refuse("(defn f [call : Callable] (from-data (Vec Callable) call))", "is a function", 1)
