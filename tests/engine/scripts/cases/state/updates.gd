extends Case
## An update that waits for its amount loses no other's change.

const TURMERIC := """(defgodot-script Pot :extends RefCounted :fields ((total 0)) :signals ((paid (amount : int)))
  (defn collect [] (inc! total (await paid))))"""
const GDSCRIPT := "extends RefCounted\nsignal paid(amount)\nvar total := 0\nfunc collect(): total += await paid"


func run() -> void:
	var twin := GDScript.new()
	twin.source_code = GDSCRIPT
	equal(twin.reload(), OK)
	for pot: RefCounted in [twin.new(), compile(TURMERIC).new()]:
		pot.collect()
		pot.collect()
		pot.paid.emit(7)
		equal(pot.total, 14)
