extends Case
## A size that the engine would let overflow is an error, whether or not the types are known.

const SOURCE := """(defn typed [value : {type} count : int] (.{method} value count) nil)
(defn untyped [value : Variant count : Variant] (.{method} value count) nil)"""

const ABSURD := [1 << 32, 1 << 61, 9223372036854775807]


func run() -> void:
	for type: int in range(TYPE_ARRAY, TYPE_MAX):
		var array: Variant = type_convert([], type)
		var object := refuses(type_string(type), "resize", array)
		object.typed(array, 3)
		object.typed(array, -1)
		expect_error("negative", ".tur:1")
		equal(array.size(), 3)
	for method: String in ["repeat", "lpad", "rpad", "pad-zeros", "pad-decimals"]:
		refuses("cstr", method, "1.5")
		refuses("StringName", method, &"1.5")

	var object: Object = compile("""(defn fill [text : cstr values : Variant] : cstr (mod (:: text Variant) values))
(defn own [count : int] : int (len (string/repeat "abc" count)))
(defn pad [text : cstr] : cstr (.lpad (.repeat text 2) 5 "-"))
(defn rest [text : cstr length : int] : cstr (.substr text 2 length))
(defn decode [bytes : PackedByteArray offset : int] : Variant (bytes.decode-var offset))""").new()
	equal([1, -1, -2, 2147483647, 1 << 32].map(func(length): return object.rest("abcd", length)), ["c", "cd", "", "cd", "cd"])
	equal(object.decode(var_to_bytes("word"), 0), "word")
	object.decode(var_to_bytes("word"), 1 << 32)
	expect_error("out of bounds", ".tur:5")
	equal(object.pad("ab"), "-abab")
	equal(object.fill("%d%% of %*d", [1 << 40, 3, 1 << 30]), "1099511627776% of 1073741824")
	for case: Array in [["%2147483647d", 1], ["%.999999999f", 1.0], ["%s%*s", ["a", 1 << 30, "b"]]]:
		object.fill(case[0], case[1])
		expect_error("wide", ".tur:1")
	object.own(1 << 61)
	expect_error("at most", ".tur:2")


func refuses(type: String, method: String, value: Variant) -> Object:
	var object: Object = compile(SOURCE.format({type = type, method = method})).new()
	for count: int in ABSURD:
		object.typed(value, count)
		expect_error("too large", ".tur:1")
	object.untyped(value, 1e15)
	expect_error("too large", ".tur:2")
	return object
