extends Case
## A cycle or a function has no data. It passes through GDScript unread, and cannot be saved in silence.

const SAVER := """(defn save [value : Variant] : int
  (len (var-to-bytes [#map{"deep" value}])))
(defn named [] : Variant (reference (pair 1 (fn [] 2))))"""


func run() -> void:
	var orchard: Node = spawn("orchard.tur")
	var saver: Object = compile(SAVER).new()
	var vine: Variant = orchard.vine()
	var pump: Variant = orchard.pump()
	equal(orchard.run_pump(pump), 6)

	var_to_str([pump])
	expect_error("in the field `rate` of `Pump`", "orchard.tur:49")
	JSON.stringify({"vine": vine})
	expect_error("holds itself", "orchard.tur:44")
	equal(saver.save(pump), 0)
	expect_error("cannot read or save", ".tur:2")
	check(saver.save(saver.named()) > 0)

	orchard.run_pump({"rate": 1})
	expect_error("expected Pump, which has no plain data", "orchard.tur:50")
	equal(orchard.cut(vine), 5)
