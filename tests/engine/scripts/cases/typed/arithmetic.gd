extends Case
## Compares the arithmetic that scripts do for themselves with the engine's, on seeded values.

const ROUNDS := 60
const VECTORS := ["Vector2", "Vector3", "Vector4"]
const GRIDS := ["Vector2i", "Vector3i", "Vector4i"]

var random := RandomNumberGenerator.new()
## Each entry: the parameters' types, the Turmeric expression and the GDScript one, over a, b and c.
var uses: Array[Array] = []


func run() -> void:
	random.seed = 20260101
	list_operators()
	list_methods()
	list_functions()
	var ours := ""
	var theirs := ""
	for index: int in uses.size():
		var params: PackedStringArray = []
		for type: String in uses[index][0]:
			params.append("%s : %s" % ["abcde"[params.size()], type])
		ours += "(defn f%d [%s] %s)\n" % [index, " ".join(params), uses[index][1]]
		theirs += "func f%d(%s): return %s\n" % [index, ", ".join(params), uses[index][2]]
	var reference := GDScript.new()
	reference.source_code = theirs
	reference.reload()
	var engine: Object = reference.new()
	var script := RefCounted.new()
	script.set_script(compile(ours))
	for index: int in uses.size():
		for attempt: int in ROUNDS:
			var args: Array = uses[index][0].map(sample)
			if attempt == 0 and args.size() > 1 and typeof(args[0]) == typeof(args[1]):
				args[1] = args[0]
			var got: Variant = script.callv("f%d" % index, args)
			var wanted: Variant = engine.callv("f%d" % index, args)
			if not is_same(got, wanted):
				check(false, "%s of %s gave %s, not %s" % [uses[index][1], args, var_to_str(got), var_to_str(wanted)])
				break


func operators(left: String, right: String, symbols: String) -> void:
	for symbol: String in symbols.split(" "):
		var ours: String = {"==": "=", "!=": "not=", "%": "mod"}.get(symbol, symbol)
		uses.append([[left, right], "(%s a b)" % ours, "a %s b" % symbol])


func methods(types: Array, names: String) -> void:
	for name: String in names.split(" "):
		var rest: Array = ["b", "c"].slice(0, types.size() - 1)
		uses.append([types, "(.%s a %s)" % [name, " ".join(rest)], "a.%s(%s)" % [name, ", ".join(rest)]])


func calls(types: Array, names: String) -> void:
	for name: String in names.split(" "):
		var all: Array = ["a", "b", "c", "d", "e"].slice(0, types.size())
		uses.append([types, "(%s %s)" % [name, " ".join(all)], "%s(%s)" % [name, ", ".join(all)]])


func members(type: String, names: String) -> void:
	for name: String in names.split(" "):
		uses.append([[type], "a." + name, "a." + name])


func list_operators() -> void:
	for type: String in VECTORS + GRIDS + ["Color", "Quaternion"]:
		operators(type, type, "+ - * == !=" if type == "Quaternion" else "+ - * / == !=")
		uses.append([[type], "(- a)", "-a"])
		for number: String in ["int", "float"]:
			operators(type, number, "* /")
			operators(number, type, "*")
	for type: String in GRIDS:
		operators(type, type, "% < >=")
		operators(type, "int", "%")
		for right: String in [type, "int"]:
			uses.append([[type, right], "(/ (:: a Variant) b)", "a / b"])
			uses.append([[type, right], "(mod (:: a Variant) b)", "a % b"])
	for type: String in ["Basis", "Transform2D", "Transform3D"]:
		var point := "Vector2" if type == "Transform2D" else "Vector3"
		operators(type, type, "* == !=")
		operators(type, point, "*")
		operators(point, type, "*")
		operators(type, "float", "*")
	operators("Quaternion", "Vector3", "*")
	for type: String in ["Rect2", "Rect2i", "AABB", "Plane"]:
		operators(type, type, "==")


func list_methods() -> void:
	for type: String in VECTORS:
		methods([type], "length length_squared normalized abs floor ceil sign round")
		methods([type, type], "dot distance_to distance_squared_to direction_to min max")
		methods([type, type, "float"], "lerp")
		methods([type, type, type], "clamp")
	for type: String in ["Vector2", "Vector3"]:
		methods([type, type], "cross project")
		methods([type, "float"], "limit_length")
		methods([type, type, "float"], "move_toward")
	for type: String in GRIDS:
		methods([type], "length length_squared abs sign")
		methods([type, type], "min max")
		methods([type, type, type], "clamp")
	methods(["Vector2"], "orthogonal aspect angle")
	methods(["Color", "Color", "float"], "lerp")
	methods(["Color", "Color", "Color"], "clamp")
	methods(["Quaternion"], "length length_squared normalized")
	methods(["Quaternion", "Quaternion"], "dot")
	methods(["Rect2"], "get_center get_area")
	methods(["Rect2", "Vector2"], "has_point")
	methods(["Rect2", "Rect2", "bool"], "intersects")
	methods(["Rect2i"], "get_center")
	methods(["Rect2i", "Vector2i"], "has_point")
	methods(["AABB"], "get_center")
	methods(["AABB", "Vector3"], "has_point")
	methods(["Plane", "Vector3"], "distance_to is_point_over")
	methods(["Basis"], "transposed")
	methods(["Transform2D", "Vector2"], "basis_xform basis_xform_inv translated")
	methods(["Transform3D", "Vector3"], "translated")
	members("Basis", "x y z")
	members("Plane", "x y z d normal")
	members("Color", "r g b a h r8")
	for type: String in ["Rect2", "Rect2i", "AABB"]:
		members(type, "end")


func list_functions() -> void:
	calls(["float"], "absf floorf floori ceilf ceili signf deg_to_rad rad_to_deg is_zero_approx sign")
	calls(["int"], "absi signi sign")
	calls(["float", "float"], "minf maxf snapped")
	calls(["int", "int"], "mini maxi posmod")
	calls(["float", "float", "float"], "clampf lerpf lerp inverse_lerp move_toward wrap")
	calls(["int", "int", "int"], "clampi wrap wrapi")
	calls(["float", "float", "float", "float", "float"], "remap")
	calls(["Vector2"], "abs floor round Vector2i")
	calls(["Vector3", "Vector3", "float"], "lerp")
	calls(["Color", "float"], "Color")
	calls(["float", "float", "float"], "Color Vector3")
	calls(["Vector3", "Vector3", "Vector3"], "Basis Plane")
	calls(["Vector3", "float"], "Plane")
	calls(["Vector3", "Vector3", "Vector3", "Vector3"], "Transform3D")
	calls(["float", "Vector2"], "Transform2D")
	calls(["Rect2"], "Rect2i")


func sample(type: String) -> Variant:
	match type:
		"bool": return random.randf() < 0.5
		"int": return random.randi_range(1, 40) * (1 if random.randf() < 0.5 else -1)
		"float": return random.randf_range(-9.0, 9.0) / 0.7
		"Vector2": return Vector2(sample("float"), sample("float"))
		"Vector3": return Vector3(sample("float"), sample("float"), sample("float"))
		"Vector4": return Vector4(sample("float"), sample("float"), sample("float"), sample("float"))
		"Vector2i": return Vector2i(sample("int"), sample("int"))
		"Vector3i": return Vector3i(sample("int"), sample("int"), sample("int"))
		"Vector4i": return Vector4i(sample("int"), sample("int"), sample("int"), sample("int"))
		"Color": return Color(random.randf(), random.randf(), random.randf(), random.randf())
		"Quaternion": return Quaternion.from_euler(sample("Vector3"))
		"Rect2": return Rect2(sample("Vector2"), sample("Vector2").abs())
		"Rect2i": return Rect2i(sample("Vector2i"), sample("Vector2i").abs())
		"AABB": return AABB(sample("Vector3"), sample("Vector3").abs() * 2.0)
		"Plane": return Plane(sample("Vector3"), sample("float"))
		"Basis": return Basis(sample("Vector3"), sample("Vector3"), sample("Vector3"))
		"Transform2D": return Transform2D(sample("Vector2"), sample("Vector2"), sample("Vector2"))
		_: return Transform3D(sample("Basis"), sample("Vector3"))
