extends Case
## Turmeric's values in the engine's containers: data, a copy that was asked for, or a compile error.

const TYPES := """(defstruct Ore [metal : cstr grams : int]) (defdata Shift (Day) (Night int))
(defstruct Cart [ores : (Vec Ore)]) (defstruct Lamp ^heap [oil : int]) (defstruct Drill [spin : (fn [] int)])
(defstruct Crew [members : (Vec Node)]) (defn ore [] : Ore (Ore "tin" 4)) (defn cart [] : Cart (Cart [(ore)]))
"""
const USES := """(defn nested [] : cstr
  (let [log (Dictionary) shifts : (Array Shift) [(Day) (Night 2)]]
    (set! (at log "ore") (ore))
    (set! log.shifts shifts)
    (.get-or-add log "pair" [(pair 1 (Some (ore)))])
    (JSON/stringify log)))
(defn ^private put [A] [log : Dictionary key : cstr value : A] (set! (at log key) value))
(defn ^private listed [A] [value : A] : Array (let [typed : (Array A) [value]] (.append typed value) typed))
(defn indirect [] : Dictionary
  (let [log (Dictionary) loose : Variant (cart) either : (Cart | int) (cart)]
    (put log "generic" (cart))
    (put log "listed" (listed (cart)))
    (put log "variant" loose)
    (put log "union" either)
    (put log "engine" (:: (Rect2 1 2 3 4) any))
    log))
(defn copies [] : Array [(Array (vec-of (cart))) (Dictionary (cart))])
(defn typed [] : Array
  (let [ores : (Array Ore) [(ore) (Ore "zinc" 1)] lamps : (Dictionary cstr Lamp) #map{"a" (Lamp 1)}
        spare : (Array Lamp) [] more : (Array (Array Lamp)) [spare]]
    (ores.sort-custom (fn [a b] (< a.grams b.grams)))
    (spare.append-array [(at lamps "a")])
    (.push-front (at more 0) (Lamp 5))
    (inc! (.oil (spare.back)))
    [(.metal (at ores 0)) (ores.find (ore)) (.oil (at lamps "a")) (to-data spare) (str lamps)]))
(defn back [entries : Dictionary] : Array
  (let [shift : Variant (Day) loose : Variant (ore) boxed : any loose]
    [(.grams (cast entries Ore)) (= shift (Day)) (= shift (Night 1)) (type-of boxed)]))
(defn member [either : (Ore | Shift | int)] : cstr (type-of either))
(defstruct Slag [metal : cstr grams : int])
(defn reread [either : (Ore | Slag | Shift | cstr)] : cstr
  (let [log : Dictionary (bytes-to-var (var-to-bytes #map{"either" either}))
        typed : (Array (Ore | Slag | Shift | cstr)) [either]]
    (str (type-of (cast log.either (Ore | Slag | Shift | cstr))) (type-of (at typed 0)))))
(defn alike [] : Array [(reread (ore)) (reread (Slag "tin" 4)) (reread (Day)) (reread "Day")])
(defn mixed [] : Array
  (let [lamp (Lamp 1) things : (Array (Lamp | int)) [lamp 2]]
    (inc! (.oil (cast (at things 0) Lamp)))
    [lamp.oil (to-data things)]))"""

const ORE := {"metal": "tin", "grams": 4}
const CART := {"ores": [ORE]}
const SINKS: Array[String] = [
	"(let [d (Dictionary)] (set! (at d 0) %s) (at d 0))",
	"(let [d (Dictionary)] (set! d.x %s) d.x)",
	"(let [a (Array)] (a.append %s) (a.back))",
	"(let [a (Array)] (a.insert 0 %s) (a.back))",
	"(let [a : Array [#map{0 %s}]] (at (at a 0) 0))",
	"(let [r (Resource/new)] (r.set-meta \"m\" %s) (r.get-meta \"m\"))",
]


func run() -> void:
	var mine: Object = compile(TYPES + USES).new()
	equal(JSON.parse_string(mine.nested()), JSON.parse_string(JSON.stringify({"ore": ORE, "shifts": ["Day", {"Night": 2}], "pair": [[1, ORE]]})))
	equal(mine.indirect(), {"generic": CART, "listed": [CART, CART], "variant": CART, "union": CART, "engine": Rect2(1, 2, 3, 4)})
	equal(mine.copies(), [[CART], CART])
	equal(mine.typed(), ["zinc", 1, 2, [{"oil": 5}, {"oil": 2}], str({"a": {"oil": 2}})])
	equal(mine.back(ORE), [4, true, false, "Ore"])
	equal([ORE, "Day", 3].map(mine.member), ["Ore", "Shift", "int"])
	equal(mine.alike(), ["OreOre", "SlagSlag", "ShiftShift", "cstrcstr"])
	equal(mine.mixed(), [2, [{"Lamp": {"oil": 2}}, 2]])

	for sink: String in SINKS:
		equal(_helped(sink, "(cart)")[0], CART)
	equal(_helped(SINKS[0], "(:: [(Lamp 2)] (Array Lamp))")[0], [{"oil": 2}])
	equal(_helped(SINKS[0], "(:: (cart) (Cart | int))")[0], {"Cart": CART})
	equal(_helped(SINKS[0], "(Crew [])")[0], {"members": []})
	equal(_helped(SINKS[0], "(vec-of (Crew []))")[0], [{"members": []}])
	equal(_helped(SINKS[0], "(Drill (fn [] 1))").size(), 1)
	equal(_helped("(let [a : Array %s] a)", "(:: [(Lamp 2)] (Array Lamp))"), [[{"oil": 2}]])
	refuse(TYPES + "(defgodot-script A :extends Node (defn f [] (rpc \"f\" (Crew []))))", "cannot be sent", 4)


## Checks that a value is refused at a place, and gives the result of each form that the help offers.
func _helped(place: String, value: String) -> Array:
	var source := TYPES + "(defn go [] : Variant %s)" % place
	var errors: Array = turmeric().validate_source(source % value, beside("refused.tur")).errors
	equal(errors.map(func(error: Dictionary) -> int: return error.line), [4])
	var forms := RegEx.create_from_string("`(\\([^`]*\\.\\.\\.[^`]*\\))`").search_all(errors[0].message)
	return forms.map(func(form: RegExMatch) -> Variant:
		return compile(source % form.get_string(1).replace("...", value)).new().go())
