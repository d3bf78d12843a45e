extends Case
## A script tells the default of each pure expression, and never guesses at any other.

const Twin := preload("_lantern.gd")
const SLOW := """(defn spin [n : int] : int (spin (+ n 1)))
(defgodot-script A :exports ((endless : int (spin 0)) (broken : int (at [1] (len "ab"))) (fine : float (sqrt 4.0))))"""


func run() -> void:
	var script: Script = load(beside("lantern.tur"))
	var twin := Twin.new()
	var pure := ["glow", "dim", "cone", "aim", "rays", "spare", "title", "fuels", "marks", "wick", "wrapped"]
	for property: String in pure:
		equal(script.get_property_default_value(property), twin.get(property))
	equal(script.get_property_default_value("fuels").get_typed_builtin(), TYPE_STRING)
	for property: String in ["serial", "twice_serial", "luck", "noisy", "rank", "ramp"]:
		equal(script.get_property_default_value(property), null)
	expect_output([])

	var lantern: Resource = script.new()
	equal([lantern.serial, lantern.rank], [1, 0])
	for property: String in pure:
		equal(lantern.get(property), twin.get(property))
	lantern.cone = 0.0
	lantern.luck = 0
	lantern.ramp = null
	for extension: String in ["tres", "res"]:
		var path := write("lantern." + extension, "")
		equal(ResourceSaver.save(lantern, path), OK)
		var loaded: Resource = load(path)
		equal([loaded.cone, loaded.luck, loaded.ramp, loaded.serial, loaded.rays], [0.0, 0, null, 1, 55])
	expect_output(["made", "made", "made"])

	var heir: Script = load(write("torch.tur", '(defgodot-script Torch :extends "%s" (defn doubled [n] (* 3 n)))' % script.resource_path))
	equal(heir.get_property_default_value("spare"), 165)

	var slow := compile(SLOW)
	equal(["endless", "broken", "fine"].map(slow.get_property_default_value), [null, null, 2.0])
