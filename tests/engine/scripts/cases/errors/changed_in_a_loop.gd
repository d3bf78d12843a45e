extends Case
## A container may change while a loop, or one of the engine's own methods, goes through it.


func run() -> void:
	var object: Object = compile("""
(defn drain [names : Dictionary] : Array
  (let [seen (Array)] (for-each [name names] (names.clear) (seen.append name)) seen))
(defn shrink [bytes : PackedByteArray] : int
  (let [^mut sum 0] (for-each [byte bytes] (inc! sum byte) (bytes.clear)) sum))
(defn grow [items : (Array int)] : (Array int)
  (items.filter (fn [item] (items.append item) (> item 1))))
(defn empty [items : Variant] : Variant
  (items.map (fn [item : int] : int (items.clear) (* 2 item))))
(defn search [items : (Array int)] : int
  (items.bsearch-custom 900 (fn [a b] (items.clear) (< a b))))
(defn order [items : (Array int) spoils : bool]
  (items.sort-custom (fn [a b] (when spoils (items.clear)) (> a b))))
""").new()
	equal(object.drain({a = 1, b = 2}), [&"a", &"b"])
	equal(object.shrink(PackedByteArray([5, 6, 7])), 5)

	var items := numbers(3)
	equal(object.grow(items), [2])
	equal(items, [0, 1, 2, 0, 1, 2])
	equal(object.empty([1, 2, 3]), [2, 4, 6])
	equal(object.search(numbers(1000)), 900)

	items = numbers(3)
	object.order(items, false)
	equal(items, [2, 1, 0])
	object.order(numbers(1000), true)
	expect_error("while it was being sorted", ".tur:13")
	items.make_read_only()
	object.order(items, false)
	expect_error("read-only", ".tur:13")


func numbers(count: int) -> Array[int]:
	return Array(range(count), TYPE_INT, "", null)
