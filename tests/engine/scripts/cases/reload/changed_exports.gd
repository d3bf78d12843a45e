extends Case
## A value outlives a change of its type wherever it converts, and a struct's new field gets its default.

const BEFORE := """(defstruct Sail [area : int])
(defgodot-script Boat :extends Resource
  :exports ((knots : int 1 :set set-knots) (main : Sail (Sail 1)) (jibs : (Vec Sail)) (depths : (Array int)) (crew : int))
  :fields ((heading : int) (sets : int))
  (defn set-knots [n] (inc! sets) (set! knots n)))"""
const TWIN := "extends Resource\n@export var knots: int = 1\nvar heading: int\n"


func run() -> void:
	var script := compile(BEFORE)
	var twin_script := GDScript.new()
	twin_script.source_code = TWIN
	twin_script.reload()
	var boat: Resource = script.new()
	var twin: Resource = twin_script.new()
	for each: Resource in [boat, twin]:
		each.knots = 7
		each.heading = 90
	boat.main.area = 30
	boat.jibs = [{"area": 8}]
	boat.depths.append(3)
	boat.crew = 300

	var after := BEFORE.replace("area : int", "area : float reefs : int").replace("(Sail 1)", "(Sail 1.0 2)")
	after = after.replace("knots : int", "knots : float").replace("heading : int", "heading : float").replace("Array int", "Array float")
	script.source_code = after
	equal(script.reload(true), OK)
	twin_script.source_code = TWIN.replace(": int", ": float")
	twin_script.reload(true)
	equal([boat.knots, boat.heading, boat.sets], [float(twin.knots), float(twin.heading), 1])
	equal([boat.main, boat.jibs, boat.depths], [{"area": 30.0, "reefs": 2}, [{"area": 8.0, "reefs": 0}], [3.0]])

	boat.knots = 9.0
	script.source_code = BEFORE.replace("crew : int", "crew : uint8 5")
	equal(script.reload(true), OK)
	expect_error("`crew` has changed its type")
	equal([boat.knots, boat.main, boat.crew], [9, {"area": 30}, 5])

	script.source_code = BEFORE.replace("(crew : int)", "")
	equal(script.reload(true), OK)
	script.source_code = BEFORE
	equal(script.reload(true), OK)
	equal(boat.crew, 0)
