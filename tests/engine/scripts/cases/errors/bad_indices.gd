extends Case
## An index outside any sort of array, or any other value, is an error that changes nothing.

const SOURCE := """(defn read [items : {type} index : int] : Variant (at items index))
(defn write [items : {type} index : int] (set! (at items index) (at items 0)))
(defn read-any [items : Variant index : int] : Variant (at items index))
(defn get-it [items : {type} index : int] : Variant (items.get index))"""

const OUTSIDE := [2, -3, 1 << 32, -(1 << 32), 9223372036854775807, -9223372036854775807 - 1]


func run() -> void:
	var object: Object
	for type: int in range(TYPE_ARRAY, TYPE_MAX):
		object = compile(SOURCE.format({type = type_string(type)})).new()
		var items: Variant = type_convert([], type)
		items.resize(2)
		for index: int in OUTSIDE:
			for line: int in 4:
				object.call(["read", "write", "read_any", "get_it"][line], items, index)
				expect_error("out of bounds", ".tur:%d" % (line + 1))
		equal(items.size(), 2)
	for value: Variant in ["ab", Vector2.ONE, Basis.IDENTITY, Color.RED, 5, null]:
		object.read_any(value, 1 << 40)
		expect_error("index", ".tur:3")
