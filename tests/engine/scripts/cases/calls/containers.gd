extends Case
## Containers are shared with GDScript, changed in place, and checked.


func run() -> void:
	var object: Object = compile("""
(defn fill [points : PackedVector2Array bytes : PackedByteArray names : (Dictionary cstr int)]
  (for-range [i 0 3] (points.append (Vector2 i 1.0)))
  (set! (at points -1) (Vector2 9.0 9.0))
  (set! (at bytes 0) 200)
  (inc! (at names "a") 5))
(defn total [xs : (Array float)] : float
  (let [^mut sum 0.0] (for-each [x xs] (inc! sum x)) sum))
(defn keys [things : Variant] : Array
  (let [found (Array)] (for-each [thing things] (found.append thing)) found))
(defn missing [names : Dictionary] : Variant (at names "nobody"))
""").new()
	var points := PackedVector2Array()
	var bytes := PackedByteArray([1])
	var names: Dictionary[String, int] = {"a": 1}
	object.fill(points, bytes, names)
	equal(points, PackedVector2Array([Vector2(0, 1), Vector2(1, 1), Vector2(9, 9)]))
	equal([bytes[0], names.a], [200, 6])
	equal(object.total([1, 2.5]), 3.5)
	object.callv("total", [[1, "two"]])
	expect_error("argument 1")
	equal(object.keys({"x": 1, "y": 2}), ["x", "y"])
	equal(object.keys(3), [0, 1, 2])
	object.missing({})
	expect_error('no key "nobody"', ".tur:11")
