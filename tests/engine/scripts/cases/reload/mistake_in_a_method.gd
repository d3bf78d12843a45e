extends Case
## A mistake in a method stops its own script, and not one that names its class.

const GUARD := "(defgodot-script Guard :extends RefCounted (defn shout [] %s))"
const GATE := """(def Guard (preload "sound_guard.tur"))
(defgodot-script Gate
  (defn height [] : int 3)
  (defn alarm [] : int (.shout (Guard/new))))"""


func run() -> void:
	var path := write("sound_guard.tur", GUARD % "(mistake)")
	var gate: Script = load(write("sound_gate.tur", GATE))
	check(gate.is_valid())
	var object: Object = gate.new()
	equal(object.height(), 3)

	var guard: Script = load(path)
	expect_error("mistake", "sound_guard.tur:1")
	check(not guard.is_valid())
	guard.source_code = GUARD % "5"
	equal(guard.reload(true), OK)
	equal(object.alarm(), 5)
