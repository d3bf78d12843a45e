extends Case
## Compares with GDScript every method and operator that the API description gives text and containers.
##
## Each use gives its result and its receiver afterwards. A script may refuse arguments that the
## engine only complains of, but no use may be refused every time.

const Samples := preload("_samples.gd")
const Twins := preload("_twins.gd")
const Uses := preload("_uses.gd")

const TEXTS: Array[String] = ["", "a", "a/b.c:d", " Zoë 😀,x,,y\n", "-12", "3.50", "ff", "%s", "A_b", "\ufeffz"]
const ROUNDS := 24

var _random := RandomNumberGenerator.new()
var _flat := Samples.new()
var _types: Array[Array] = []
var _ours: PackedStringArray = []
var _theirs: PackedStringArray = []


func run() -> void:
	_random.seed = 7
	for type: Dictionary in load("res://description.json").data.types:
		if is_boxed(type.name):
			add_uses(type)
	check(_types.size() > 600, "only %d uses were derived" % _types.size())
	var twins := Twins.new()
	for index: int in _types.size():
		twins.add(_types[index], ": Array " + _ours[index], _theirs[index])
	twins.compile(self)
	if not faults.is_empty():
		return
	Engine.print_error_messages = false
	for index: int in _types.size():
		compare(index, twins.ours_at(index), twins.theirs_at(index))
	Engine.print_error_messages = true


func is_boxed(type: String) -> bool:
	return type.ends_with("Array") or type in ["String", "StringName", "NodePath", "Dictionary"]


func add_uses(type: Dictionary) -> void:
	for method: Dictionary in type.methods:
		# On bytes that were never compressed, the engine gives stray memory or never returns.
		if method.name.begins_with("decompress"):
			continue
		var types: Array = method.get("arguments", []).map(func(it: Dictionary) -> String: return it.type)
		var names := Array(Uses.PARAMETERS.substr(1, types.size()).split("", false)) if types else []
		var ours := "(.%s a %s)" % [method.name, " ".join(names)]
		var theirs := "a.%s(%s)" % [method.name, ", ".join(names)]
		# A script's are the same as indexing, which also counts from the end.
		if type.name.ends_with("Array"):
			theirs = {"get": "a[b]", "set": "a[b] = c"}.get(method.name, theirs)
		# A packed array's `append` gives false whatever happens, and in a script nothing.
		if "return_type" in method and method.name not in ["append", "push_back"]:
			add([type.name] + types, "[%s a]" % ours, "return [%s, a]" % theirs)
		else:
			add([type.name] + types, "%s [a]" % ours, "%s; return [a]" % theirs)
	for operator: Dictionary in type.operators:
		# Scripts have `format` in place of `%`.
		if operator.name in Uses.OPERATORS and operator.name != "%" and operator.right_type != "Variant":
			var ours := "[(%s a b)]" % Uses.OPERATORS[operator.name]
			add([type.name, operator.right_type], ours, "return [a %s b]" % operator.name)
	if "indexing_return_type" in type:
		add([type.name, "int"], "[(at a b)]", "return [a[b]]")


func add(types: Array, ours: String, theirs: String) -> void:
	if types.all(func(type: String) -> bool: return is_boxed(type) or type in Samples.TYPES or type == "Variant"):
		_types.append(types)
		_ours.append(ours)
		_theirs.append(theirs)


func compare(index: int, ours: Callable, theirs: Callable) -> void:
	var compared := 0
	for turn: int in ROUNDS:
		var state := _random.state
		var args := _types[index].map(sample)
		var shown := var_to_str(args)
		var copies := args.map(func(it: Variant) -> Variant: return it.duplicate() if typeof(it) >= TYPE_DICTIONARY else it)
		seed(state)
		var got: Array = ours.callv(args)
		if got.is_empty():
			continue
		seed(state)
		var wanted: Variant = theirs.callv(copies)
		compared += 1
		if var_to_bytes(got) != var_to_bytes(wanted):
			check(false, "%s of %s gave %s, not %s" % [_ours[index], shown, var_to_str(got), var_to_str(wanted)])
			return
	check(compared > 0, "%s of %s always failed" % [_ours[index], _types[index]])


func sample(type: String) -> Variant:
	match type:
		"int": return _random.randi_range(-2, 4)
		"Variant": return sample(["int", "int", "String", "float"][_random.randi() % 4])
		"String": return TEXTS[_random.randi() % TEXTS.size()]
		"StringName": return StringName(sample("String"))
		"NodePath": return NodePath(["", "a/b", "/root/a:b:c", "../%d"][_random.randi() % 4])
		"Dictionary": return {sample("int"): sample("Variant"), sample("Variant"): sample("int")}
		"Array": return several("Variant")
		"PackedByteArray": return PackedByteArray(several("int")) + var_to_bytes(several("int"))
		"PackedInt32Array": return PackedInt32Array(several("int"))
		"PackedInt64Array": return PackedInt64Array(several("int"))
		"PackedFloat32Array": return PackedFloat32Array(several("float"))
		"PackedFloat64Array": return PackedFloat64Array(several("float"))
		"PackedStringArray": return PackedStringArray(several("String"))
		"PackedVector2Array": return PackedVector2Array(several("Vector2"))
		"PackedVector3Array": return PackedVector3Array(several("Vector3"))
		"PackedVector4Array": return PackedVector4Array(several("Vector4"))
		"PackedColorArray": return PackedColorArray(several("Color"))
	return _flat.ordinary(type)


func several(type: String) -> Array:
	return range(_random.randi() % 6).map(func(_index: int) -> Variant: return sample(type))
