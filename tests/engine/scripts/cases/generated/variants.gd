extends "_comparison.gd"
## Compares with the engine the operators on Variants, their truth, their conversions and `is?`.

const Values := preload("_values.gd")

const OPERATORS := {
	"+": "+", "-": "-", "*": "*", "/": "/", "mod": "%", "<": "<", "<=": "<=", ">": ">", ">=": ">=", "=": "==", "not=": "!=",
	"bit-and": "&", "bit-or": "|", "bit-xor": "^", "bit-shl": "<<", "bit-shr": ">>",
}
const COMPARISONS := ["<", "<=", ">", ">=", "=", "not="]
const OPERANDS := ["bool", "int", "float", "cstr", "Vector2", "Vector2i", "Vector3"]
const LITERALS := {"0": 0, "3": 3, "-1": -1, "0.5": 0.5, "2.0": 2.0, "true": true, '"a"': "a"}

var _values: Values
var _operands := {}


func compare() -> void:
	least_checks = 50000
	_values = Values.new(self)
	_operands = {
		"bool": [false, true],
		"int": [0, 1, -1, 2, 3, -7, 63, 64, 0x7fffffff, 1 << 32, (1 << 53) + 1, LEAST, GREATEST],
		"float": [0.0, negative_zero, 1.0, 2.0, -0.5, 0.1, 9007199254740992.0, 9223372036854775808.0, 1e300, INF, -INF, NAN],
		"cstr": ["", "a", "é", "%d"],
		"Vector2": [Vector2.ZERO, Vector2(0.1, -3), Vector2(0.1, 7), Vector2(INF, NAN)],
		"Vector2i": [Vector2i.ZERO, Vector2i(7, -9), Vector2i(7, 0), Vector2i(0x7fffffff, 46341)],
		"Vector3": [Vector3(0, negative_zero, 0), Vector3(0.1, 2, -3), Vector3(0.1, 2, 3e38), Vector3(NAN, 1, 2)],
	}
	_operands.Variant = _operands.values().reduce(func(all: Array, some: Array) -> Array: return all + some, [null, &"a"])
	hush()
	for operator: String in OPERATORS:
		binary(operator)
	var everything: Array = _values.of.values().reduce(func(all: Array, some: Array) -> Array: return all + some, [])
	for type: int in TYPE_MAX:
		everything.append(type_convert(null, type))
	everything += ["12", "1.5", "red", -2.75, 3e9, -1e30, Vector2(1.9, -1.9), Rect2(1, 2, 3.5, 4), [1, 2.5], PackedInt32Array([4]), ^"a/b"]
	unary(everything)
	conversions(everything)
	accumulating()


func binary(operator: String) -> void:
	var sides := [["Variant", "Variant"]]
	for type: String in OPERANDS:
		sides += [["Variant", type], [type, "Variant"]]
	var source := ""
	for index: int in sides.size():
		source += "(defn f%d [a : %s b : %s] : Array [%s])\n" % [index, sides[index][0], sides[index][1], use(operator, "a", "b")]
	var literals := LITERALS.keys()
	for index: int in literals.size():
		source += "(defn l%d [a : Variant] : Array [%s])\n" % [index, use(operator, "a", literals[index])]
	var ours := ours_of(source)
	var oracle := parse("a %s b" % OPERATORS[operator], ["a", "b"])
	for index: int in sides.size():
		var method := Callable(ours, "f%d" % index)
		var name := "(%s %s %s)" % [operator, sides[index][0], sides[index][1]]
		for a: Variant in _operands[sides[index][0]]:
			for b: Variant in _operands[sides[index][1]]:
				var wanted := expected(operator, oracle, a, b, index > 0)
				# Most pairs are refused for their types alone, and errors are slow.
				if wanted or b is int and b == 0 or chance(0.25):
					agree(settled(method.call(a, b)), wanted, name, [a, b])
	for index: int in literals.size():
		for a: Variant in _operands.Variant:
			var wanted := expected(operator, oracle, a, LITERALS[literals[index]], true)
			agree(settled(ours.call("l%d" % index, a)), wanted, "(%s Variant %s)" % [operator, literals[index]], [a])


## A comparison is used as a test, since that is compiled differently from a value.
func use(operator: String, a: String, b: String) -> String:
	var applied := "(%s %s %s)" % [operator, a, b]
	return "(if %s %s false)" % [applied, applied] if operator in COMPARISONS else applied


func expected(operator: String, oracle: Expression, a: Variant, b: Variant, is_typed: bool) -> Array:
	if operator in ["/", "mod"] and b is int:
		# These would end the engine.
		if a is int and a == LEAST and b == -1:
			return [LEAST if operator == "/" else 0]
		if a is Vector2i and b & 0xffffffff == 0:
			return []
	var result := evaluate(oracle, [a, b])
	if result.is_empty() and is_typed and operator in ["=", "not="]:
		return [operator == "not="]
	return settled(result)


## Which NaN an operation gives is up to the compiler that built the engine.
func settled(result: Array) -> Array:
	if result.is_empty():
		return result
	var value: Variant = result[0]
	if value is float and is_nan(value):
		return [NAN]
	for axis: int in 2 if value is Vector2 else 3 if value is Vector3 else 0:
		if is_nan(value[axis]):
			value[axis] = NAN
	return [value]


func unary(everything: Array) -> void:
	var ours := ours_of("""
(defn negate [a : Variant] : Array [(- a)])
(defn truth [a : Variant] : Array [(if a 1 0) (not a) (if (and a true) 1 0) (if (or a false) 1 0) (= a nil) (not= a nil)])""")
	var negate := parse("-a", ["a"])
	for a: Variant in everything:
		agree(settled(ours.negate(a)), settled(evaluate(negate, [a])), "(- Variant)", [a])
		var truth := 1 if a else 0
		agree(ours.truth(a), [truth, not a, truth, truth, a == null, a != null], "truth", [a])


## The oracle is a typed parameter of GDScript, which converts or refuses in any build.
func conversions(everything: Array) -> void:
	var types := ["Node", "Node2D", "RefCounted", "Resource"]
	for type: int in range(TYPE_BOOL, TYPE_MAX):
		types.append(type_string(type))
	var source := ""
	var twin := ""
	for type: String in types:
		source += """(defn assign-{T} [a : Variant] : Array (let [typed : {T} a back : Variant typed] [typed back]))
(defn pass-{T} [a : {T}] : Array (let [back : Variant a] [a back]))
(defn is-{T} [a : Variant] : Array (if (is? a {T}) (let [typed : {T} a] [true typed]) [false]))
""".format({T = type})
		twin += "func pass_{T}(a: {T}): return [a, a]\nfunc is_{T}(a): return [true, a] if a is {T} else [false]\n".format({T = type})
	var ours := ours_of(source)
	var theirs: Object = gdscript(twin).new()
	for type: String in types:
		for a: Variant in everything:
			# Scripts also convert between these two, and have no RID for a null object.
			var is_text: bool = type in ["StringName", "NodePath"] and (a is StringName or a is NodePath)
			var wanted: Variant = theirs.callv("pass_" + type, [str(a) if is_text else a])
			if type == "RID" and typeof(a) == TYPE_OBJECT:
				continue
			for way: String in ["assign_", "pass_"]:
				var got: Variant = ours.callv(way + type, [a])
				# Where a `bool` is wanted, a Variant is a test.
				var is_test := way + type == "assign_bool"
				agree(comparable(got), [not not a, not not a] if is_test else comparable(wanted), way + type + " " + type_string(typeof(a)), [a])
			agree(comparable(ours.call("is_" + type, a)), comparable(theirs.call("is_" + type, a)), "is? " + type, [a])


## The bytes of a NodePath have padding that the engine leaves as it finds it.
func comparable(results: Variant) -> Array:
	return [] if results == null else results.map(func(it: Variant) -> Variant: return ["path", str(it)] if it is NodePath else it)


## One site sees its operands change type in the middle of a loop.
func accumulating() -> void:
	var ours := ours_of("""(defn total [items : Array] : Array
  (let [^mut sum : Variant 0 ^mut most : Variant 0 seen (Array)]
    (for-each [item items]
      (set! sum (- (+ sum (* item 3)) (/ item 2)))
      (when (> item most) (set! most item))
      (seen.append sum))
    [seen most (* sum (Vector2 1 2))]))""")
	for turn: int in 60:
		var items := []
		var sum: Variant = 0
		var most: Variant = 0
		var seen := []
		for index: int in 50:
			var item: Variant = random.randf_range(-9, 90) if index > turn and chance(0.3) else index_near(40)
			items.append(item)
			sum = sum + item * 3 - item / 2
			most = item if item > most else most
			seen.append(sum)
		agree(ours.total(items), [seen, most, sum * Vector2(1, 2)], "total", [items])
