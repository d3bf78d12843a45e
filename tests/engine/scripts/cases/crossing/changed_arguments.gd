extends Case
## A change to a shared parameter reaches what was passed, as in GDScript, or is an error.

const RARE := """(defstruct Bell ^heap [ring : (fn [] int)])
(defstruct Link ^heap [next : (Option Link)])
(defn hang [bells : (Array Bell)] (.append bells (Bell (fn [] 1))))
(defn close [link : Link] (set! link.next (Some link)))
(defn ^private pusher [A] [item : A] : Callable (fn [items : (Vec A)] (vec-push! items item)))
(defn text-pusher [] : Callable (pusher "x"))
(defn deepen [rows : (MutableMap cstr (Vec (Vec int)))] (vec-push! (at (at rows "a") 0) 1))"""


func run() -> void:
	_rare_types(compile(RARE).new())
	_exports(spawn("porter.tur"))
	_parts(spawn("porter.tur"))
	await _own_data(spawn("porter.tur"))
	_own_elements(spawn("porter.tur"))
	_refusals(spawn("porter.tur"))


func _exports(porter: Node) -> void:
	equal(porter.add_and_count(porter.bag), 1)
	porter.open(porter.gate)
	porter.pack(porter.kit)
	porter.add(porter.heard)
	equal([porter.bag, porter.gate.open, porter.kit.bag], [[1], true, [1]])
	equal([porter.heard, porter.hearings], [[1], 1])

	var bag: Array = porter.bag
	bag.append(2)
	porter.add(bag)
	porter.add(bag)
	bag.append(3)
	equal([bag, porter.bag], [[1, 2, 1, 1, 3], [1, 2, 1, 1, 3]])

	porter.bag = []
	porter.add(bag)
	equal([bag.size(), porter.bag], [6, []])

	porter.keep(porter.bag)
	porter.add_kept()
	equal(porter.bag, [1])


func _parts(porter: Node) -> void:
	porter.add(porter.kit.bag)
	porter.open(porter.gates[0])
	equal([porter.kit.bag, porter.gates[0].open, porter.gates[1].open], [[1], true, false])
	spawn("porter.tur").through(porter)
	equal([porter.bag, porter.kit.bag, porter.gates[1].open], [[1], [1, 1], true])
	var mine := []
	equal(porter.directly(porter, mine), 4)
	equal([porter.kit.bag, mine], [[1, 1, 1], [1, 2, 4, 3]])


func _own_data(porter: Node) -> void:
	var mine := []
	var typed: Array[int] = []
	porter.add(mine)
	porter.add_all(mine, typed)
	porter.add_maybe(mine)
	porter.add_maybe(null)
	porter.add_either(mine)
	porter.add_either(3)
	porter.adder().call(mine)
	porter.pack({"name": "mine", "bag": mine})
	porter.add_and_fail(mine)
	expect_error("dropped it", "porter.tur:23")
	await porter.add_later(mine)
	equal([mine.size(), typed], [8, [1]])

	var counts := {"old": 3, "kept": 2}
	var seen := [4]
	porter.tally(counts, seen)
	equal([counts, seen], [{"kept": 2, "new": 1}, [4, 5]])

	var scores := [6]
	var rack := {"scores": scores}
	porter.stock(rack)
	equal([scores, rack.spare], [[6, 7], [1]])

	# A function that keeps what was read from data has a value of its own from then on.
	porter.keep(typed)
	porter.add_kept()
	equal([typed, porter.kept], [[1], [1, 1]])


func _own_elements(porter: Node) -> void:
	var first := {"open": false, "uses": 1}
	var second := {"open": false}
	var gates := [first, second]
	porter.rotate(gates)
	check(is_same(gates[0], second) and is_same(gates[1], first))
	equal(gates, [{"open": false}, {"open": true, "uses": 1}])
	first.open = false
	porter.open_last(gates)
	equal([gates, first.open], [[second], true])


func _refusals(porter: Node) -> void:
	equal([porter.count(porter.own_kit.bag), porter.count(PackedInt64Array([4]))], [0, 1])
	porter.add(porter.own_kit.bag)
	expect_error("`items` of `add`, of type (Vec int): the function changed it, but it is read-only", "porter.tur:16")
	porter.add(PackedInt64Array())
	expect_error("a copy of a PackedInt64Array", "porter.tur:16")
	porter.mistype(porter)
	expect_error("a value of another type", "porter.tur:49")

	var whole: Array[int] = [2]
	porter.add_half(whole)
	expect_error("cannot hold 0.5", "porter.tur:25")
	equal(whole, [2])
	porter.add_both(whole, whole)
	expect_error("something else has changed", "porter.tur:19")

	porter.pack({"name": "thin"})
	expect_error("the argument `packed` of `pack`, of type Kit: bag: this field is missing", "porter.tur:27")
	porter.adder().call(["x"])
	expect_error("argument 1 of this function, of type (Vec int): [0]: expected int", "porter.tur:26")


func _rare_types(rare: Object) -> void:
	var row := []
	rare.deepen({"a": [row]})
	var words := []
	rare.text_pusher().call(words)
	equal([row, words], [[1], ["x"]])
	rare.hang([])
	expect_error("its elements have no plain data", ".tur:3")
	var link := {}
	rare.close(link)
	expect_error("holds itself", ".tur:4")
	equal(link, {})
