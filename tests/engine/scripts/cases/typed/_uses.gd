extends RefCounted
## Every use that the API description allows of numbers, vectors, colours, shapes and transforms,
## written in both languages over the parameters a, b, c and so on.

const Samples := preload("_samples.gd")

const PARAMETERS := "abcdefghijklmnop"
## The operators that Turmeric has, where it spells them otherwise.
const OPERATORS := {
	"==": "=", "!=": "not=", "%": "mod", "unary-": "-",
	"+": "+", "-": "-", "*": "*", "/": "/", "<": "<", "<=": "<=", ">": ">", ">=": ">=",
}
## The first three are the library's, which take floats. The engine's `wrap` drops all but 32 bits.
const FOR_INTS := {"floor": "floorf", "ceil": "ceilf", "round": "roundf", "wrap": "wrapi"}
const LITERALS := {"int": ["4294967301", "9007199791611905"], "float": ["-2.75", "3000000000.5", "1e30"]}


class Use:
	var types: Array
	var ours: String
	## The body of a GDScript function.
	var theirs: String
	## The parameter that an integer is divided by, if any.
	var divisor := -1


var all: Array[Use] = []


func _init(description: Dictionary) -> void:
	for type: Dictionary in description.types:
		if type.name in Samples.TYPES:
			_add_constructors(type)
			_add_operators(type)
			_add_members(type)
			_add_methods(type)
	for function: Dictionary in description.functions:
		if function.category == "math":
			_add_function(function)


func _add(types: Array, ours: String, theirs: String, divisor := -1) -> void:
	if types.all(func(type: String) -> bool: return type in Samples.TYPES):
		var use := Use.new()
		use.types = types
		use.ours = ours
		use.theirs = theirs if "return" in theirs else "return " + theirs
		use.divisor = divisor
		all.append(use)


func _add_call(types: Array, ours: String, theirs: String, first := 0, divisor := -1) -> void:
	var names := PARAMETERS.substr(first, types.size() - first).split("", false)
	if first == types.size():
		names.clear()
	_add(types, "(%s %s)" % [ours, " ".join(names)], "%s(%s)" % [theirs, ", ".join(names)], divisor)


func _add_constructors(type: Dictionary) -> void:
	# Turmeric has no `bool` to call.
	for constructor: Dictionary in [] if type.name == "bool" else type.constructors:
		var types := _types_of(constructor)
		_add_call(types, type.name, type.name)
		var swapped := types.map(func(it: String) -> String: return {"int": "float", "float": "int"}.get(it, it))
		if swapped != types:
			_add_call(swapped, type.name, type.name)
		if not types.is_empty() and types.all(func(it: String) -> bool: return it in LITERALS):
			for literal: String in LITERALS.int + LITERALS.float:
				var values := types.map(func(_type: String) -> String: return literal)
				_add([], "(%s %s)" % [type.name, " ".join(values)], "%s(%s)" % [type.name, ", ".join(values)])


func _add_operators(type: Dictionary) -> void:
	for operator: Dictionary in type.operators:
		var right: String = operator.get("right_type", "")
		if operator.name not in OPERATORS or type.name == "bool" and operator.name not in ["==", "!="]:
			continue
		var ours: String = OPERATORS[operator.name]
		if right.is_empty():
			_add([type.name], "(%s a)" % ours, "-a")
			continue
		var divides: bool = operator.name in ["/", "%"] and Samples.is_whole(operator.return_type)
		_add([type.name, right], "(%s a b)" % ours, "a %s b" % operator.name, 1 if divides else -1)
		if divides:
			_add([type.name, right], "(%s (:: a Variant) b)" % ours, "a %s b" % operator.name, 1)
		if operator.name == "*" and type.name not in LITERALS:
			for literal: String in LITERALS.get(right, []):
				_add([type.name], "(* a %s)" % literal, "a * " + literal)


func _add_members(type: Dictionary) -> void:
	for member: Dictionary in type.get("members", []):
		_add([type.name], "a." + member.name, "a." + member.name)
		var ours := "(let [^mut copy a] (set! copy.%s b) copy)" % member.name
		_add([type.name, member.type], ours, "a.%s = b; return a" % member.name)


func _add_methods(type: Dictionary) -> void:
	for method: Dictionary in type.get("methods", []):
		var types := _types_of(method)
		var required: int = method.get("arguments", []).filter(func(it: Dictionary) -> bool: return "default_value" not in it).size()
		for given: Array in [types] if required == types.size() else [types, types.slice(0, required)]:
			if method.is_static:
				_add_call(given, "%s/%s" % [type.name, method.name], "%s.%s" % [type.name, method.name])
			else:
				_add_call([type.name] + given, ".%s a" % method.name, "a." + method.name, 1)


## A function of Variants is used at each type that the engine lets it take.
func _add_function(function: Dictionary) -> void:
	var types := _types_of(function)
	var name: String = function.name.replace("_", "-")
	if "Variant" not in types:
		_add_call(types, name, function.name, 0, 1 if function.name == "posmod" else -1)
		return
	for type: String in Samples.TYPES:
		var given: Array = function.arguments.map(
			func(it: Dictionary) -> String: return "float" if it.name == "weight" else type
		)
		var names := PARAMETERS.left(given.size()).split()
		var trial := Expression.new()
		trial.parse("%s(%s)" % [function.name, ", ".join(names)], names)
		var result: Variant = trial.execute(given.map(Samples.new().ordinary), null, false)
		if function.name == "clamp" and type.begins_with("Vector"):
			# GDScript's function compares whole vectors. Ours is their method, which clamps each component.
			_add(given, "(clamp a b c)", "a.clamp(b, c)")
		elif type != "bool" and not trial.has_execute_failed() and result != null:
			var for_ints: String = FOR_INTS.get(function.name, function.name)
			_add_call(given, name, for_ints if type == "int" else function.name)


func _types_of(function: Dictionary) -> Array:
	return function.get("arguments", []).map(func(argument: Dictionary) -> String: return argument.type)
