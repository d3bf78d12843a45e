extends Case
## A write to a container that had to be converted reaches the original, or is an error.

const SOURCE := """(defgodot-script Clerk :extends RefCounted :fields ((kept : (Array int)))
  (defn push [xs : (Array int)] (xs.append 4))
  (defn edit [xs : (Array int)]
    (xs.sort) (xs.push-front 9) (inc! (at xs 1) 10) (xs.pop-back) (xs.erase 2) (.reverse (:: xs Variant)))
  (defn edit-packed [xs : PackedInt32Array] (xs.append 4) (set! (at xs 0) 7) (xs.reverse))
  (defn edit-keyed [d : (Dictionary cstr int)] (inc! (at d "a")) (d.erase "b") (d.merge #map{"c" 3}))
  (defn enlist [all : (Array Node) node : Node] (all.append node))
  (defn enlist-apart [some : (Array Node2D) node : Node] : int
    (let [all : (Array Node) (some.duplicate)] (all.append node) (len all)))
  (defn twice [xs : (Array int)] (let [ys : (Array float) xs] (ys.append 2.0)))
  (defn hand-on [xs : (Array int) action : Callable] (action.call xs))
  (defn keep [data : Dictionary] (set! kept (at data "xs")))
  (defn add [] (kept.append 5))
  (defn take [xs : (Array int)] (set! kept xs))
  (defn total [xs : (Array int)] : int (let [^mut sum 0] (for-each [x xs] (inc! sum x)) sum)))"""

const FIXED := [1, 2]


func run() -> void:
	var clerk: RefCounted = compile(SOURCE).new()
	var bare := [3, 1, 2]
	var typed: Array[int] = [3, 1, 2]
	var packed := PackedInt64Array(bare)
	for numbers: Variant in [bare, typed, packed]:
		clerk.push(numbers)
		clerk.edit(numbers)
		equal(Array(numbers), [3, 11, 9])
	clerk.edit_packed(bare)
	equal(bare, [4, 9, 11, 7])
	var stock := {"a": 1, "b": 2}
	clerk.edit_keyed(stock)
	equal(stock, {"a": 2, "c": 3})

	bare = []
	clerk.twice(bare)
	clerk.hand_on(bare, func(numbers: Array[int]) -> void: numbers.append(3))
	equal(bare.map(func(number): return int(number)), [2, 3])

	var sprites: Array[Node2D] = []
	clerk.enlist(sprites, adopt(Node2D.new()))
	equal([sprites.size(), clerk.enlist_apart(sprites, self)], [1, 2])
	clerk.enlist(sprites, self)
	expect_error("cannot hold what was written", ".tur:7")
	engine_log.take_errors()
	equal(sprites.size(), 1)

	equal(clerk.total(FIXED), 3)
	clerk.push(FIXED)
	expect_error("is read-only", ".tur:2")
	bare = [2.5, 1]
	clerk.edit(bare)
	expect_error("no longer holds the same elements", ".tur:4")
	equal(bare, [2.5, 1])

	var data := {"xs": [1]}
	clerk.keep(data)
	clerk.add()
	equal([data.xs, clerk.kept.is_read_only(), clerk.kept.is_typed()], [[1, 5], true, true])
	data.xs.clear()
	clerk.add()
	expect_error("no longer holds the same elements", ".tur:13")
	data.clear()
	clerk.kept.append(6)
	clerk.add()
	equal(Array(clerk.kept), [1, 5, 6, 5])

	# Nothing else holds a literal, so its copy is the script's own.
	clerk.take([1])
	clerk.kept.append(2)
	equal(Array(clerk.kept), [1, 2])
