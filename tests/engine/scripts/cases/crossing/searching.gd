extends Case
## A container of Turmeric's values finds data by its content, and a shared value by its identity.

const TYPES := "(defstruct Bell ^heap [pitch : int]) (defstruct Rope [length : int]) (defstruct Tower [ropes : (Vec Rope)])\n"
const SOURCE := """(defn ^private holds? [A] [items : (Array A) item : A] : bool (contains? items item))
(defn bells [] : Array
  (let [low (Bell 1) twin (Bell 1) bells : (Array Bell) [low twin] rung : (Dictionary Bell int) #map{}]
    (set! (at rung low) 3)
    (inc! low.pitch)
    (inc! (at rung low))
    (bells.erase twin)
    [(bells.find low) (holds? bells low) (holds? bells twin) (len bells) (at rung low) (rung.has twin)]))
(defn others [] : Array
  (let [peal [1] peals : (Array (Vec int)) [[1] peal] ropes : (Dictionary Rope cstr) #map{}
        loose : Array [(reference peal)]]
    (set! (at ropes (Rope 2)) "short")
    [(peals.find peal) (at ropes (Rope 2)) (contains? ropes (Rope 3)) (loose.has (reference peal))]))
(defn either [key : (Rope | int)] : bool
  (let [entries (Dictionary)] (set! (at entries key) 1) (entries.has key)))"""


func run() -> void:
	var ringer: Object = compile(TYPES + SOURCE).new()
	equal(ringer.bells(), [0, true, false, 1, 4, false])
	equal(ringer.others(), [1, "short", false, true])
	check(ringer.either({"length": 2}))
	refuse(TYPES + "(defn f [towers : (Array Tower) tower : Tower] : bool (towers.has tower))", "cannot look for a `Tower`", 2)
