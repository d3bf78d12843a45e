extends "_comparison.gd"
## Members that are found at run time, at sites that each see many classes, scripts and values in turn.
##
## Each side has its own copy of every subject. The engine uses one, and a script the other.

const CLASSES := [
	"Node", "Node2D", "Sprite2D", "Node3D", "Control", "Label", "Timer", "Camera2D", "Line2D", "CharacterBody2D",
	"AnimationPlayer", "Resource", "Curve", "Gradient", "StyleBoxFlat", "RefCounted", "Object",
]
## The values that each is set to. `offset_left` has an index, and only a native `_get` knows those with a slash.
var properties := {
	"position": [Vector2(1.5, -2), Vector2(3, 4), Vector3(1, 2, 3), Vector2i(5, 6)],
	"rotation": [0.1, 2, Vector3(0.1, 0.2, 0.3)],
	"offset": [Vector2(7, 8), Vector2(0.1, 0)],
	"offset_left": [-4.5, -12], "offset_top": [-0.1, -9.0], "border_width_left": [3, 4.9], "border_width_top": [1, (1 << 32) + 2],
	"visible": [true, false, 0, 2.5], "z_index": [3, -7, 2.9, true, 1 << 40], "process_mode": [0, 3, 4],
	"modulate": [Color(0.1, 0.2, 0.3), "red"], "text": ["é😀", "", &"named"], "name": ["First", &"Second"],
	"resource_name": [char(0xfeff) + "a", "b"], "wait_time": [0.1, 3], "time_left": [1.0], "points": [PackedVector2Array([Vector2.ONE]), [Vector2.UP]],
	"transform": [Transform2D(0.5, Vector2.ONE), Transform3D.FLIP_X], "metadata/mark": [1, "a"], "point_0/position": [Vector2(0, 0.5)],
	"theme_override_constants/outline_size": [2, 5], "libraries": [{}], "worth": [1, 2.5, 9], "x": [1, 0.1, 1 << 33], "y": [-2.9, 7],
	"z": [3, INF], "w": [0.5], "r": [0.1, 2], "a": [0.5], "h": [0.25], "g8": [128, 300], "end": [Vector2(9, 9)],
	"origin": [Vector2(1, 2), Vector3(1, 2, 3)], "renamed": [1], "get_class": [1], "absent": [1],
}
## The arguments that each is called with, of right and wrong counts and types.
var methods := {
	"get_class": [[], [1]], "get_child_count": [[], [true], [1], ["a"], [true, 1]], "get_position": [[]], "get_rotation": [[]],
	"set_position": [[Vector2(1, 2)], [Vector3(3, 4, 5)], [Vector2i(6, 7)], [Vector2(8, 9), true], ["far"], [null], []],
	"rotate": [[0.1], [1], [Vector3.UP, 0.5], [Vector2.ONE]], "hide": [[], [1]], "set_visible": [[true], [1], [0.0]], "is_visible": [[]],
	"set_z_index": [[5], [2.9], [(1 << 32) + 1]], "get_z_index": [[]], "get_offset": [[], [0], [1.0]], "set_text": [["é"], [&"b"], [3]],
	"get_text": [[]], "get_name": [[]], "set_meta": [["mark", 4], [&"mark", [1]], [1, 2]], "get_meta": [["mark", 0], ["none", "é"]],
	"has_method": [["hide"], [&"bump"], [&"hide"], [&"free"], [&"rotate"], [&"_ready"], [&"é"], [&""], [1], []],
	"call": [[&"bump"], [&"bump", 2], [&"bump", "a"], ["bump", 3], [&"hide"], [&"get_position"], [&"absent"], [&"call", &"bump"], []],
	"get": [["position"], [&"worth"]], "sample": [[0.25], [1]], "bump": [[], [2], [2.5], ["a"], [1, 2]],
	"length": [[], [1]], "size": [[]], "normalized": [[]], "abs": [[]], "dot": [[Vector2(1, 2)], [Vector3(1, 2, 3)], [Vector2i(1, 2)]],
	"limit_length": [[], [2]], "lerp": [[Vector2.ONE, 0.1], [Color.RED, 1]], "has": [["x"], [1]], "find": [["b"], [2, 1]], "to_upper": [[]],
	"to_html": [[], [false]], "absent": [[]],
}
const STRANGERS := [null, "far", 5, Vector2.ONE]

const GDSCRIPTS := ["""extends Node
var position := Vector3(9, 9, 9)
var worth := 4:
	set(value): worth = value * 2
var x = "untyped"
func bump(by: int = 1): worth += by; return worth
func get_position(): return "own"
""", """extends Node
var held = {&"position": "shadowed", &"name": 5, &"offset_left": 1, &"visible": "perhaps"}
func _get(property): return held.get(property)
func _set(property, value):
	if property in held: held[property] = [value]
	return property in held
@warning_ignore("native_method_override")
func get_child_count(_internal = false): return 77
func hide(): return "hidden"
func length(): return 3
"""]
const TURMERICS := ["""(defgodot-script Plain :extends Node
  :fields ((x : float 0.5) (worth : int 6 :set set-worth) (text : cstr "own") (position : Vector2))
  (defn set-worth [value : int] (set! worth (+ value 100)))
  (defn bump [(by : int 1)] : int (inc! worth by) worth)
  (defn hide [] : cstr "veiled"))
""", """(defgodot-script Open :extends Node
  :fields ((held : Dictionary #map{"position" 1 "rotation" "round" "z_index" 2.5}) (worth : float 0.25))
  (defn _get [property : StringName] : Variant (held.get property))
  (defn _set [property : StringName value : Variant] : bool
    (when (held.has property) (set! (at held property) value))
    (held.has property))
  (defn bump [by : float] : float (* worth by))
  (defn get-position [] : int 8))
"""]

var _scripts: Array[Script] = []
## Pairs of equal subjects.
var _subjects: Array[Array] = []
var _ours: Object
var _setters: Object


func compare() -> void:
	least_checks = 21000
	_scripts.assign(GDSCRIPTS.map(gdscript) + TURMERICS.map(compile))
	make_subjects()
	compile_sites()
	hush()
	for name: String in properties:
		visit(use_property.bind(name, parse("o." + name, ["o"]) if "/" not in name else parse("o['%s']" % name, ["o"])))
	for name: String in methods:
		var oracles := range(3).map(func(count: int) -> Expression:
			return parse("o.%s(%s)" % [name, ", ".join(["a", "b"].slice(0, count))], ["o", "a", "b"]))
		visit(use_method.bind(name, oracles + [parse("o." + name, ["o"])]))
	by_path()
	repertoires()
	for pair: Array in _subjects:
		for subject: Variant in pair:
			if subject is Object and subject is not RefCounted:
				subject.free()


func make_subjects() -> void:
	for type: String in CLASSES.filter(ClassDB.class_exists):
		_subjects.append([make(type), make(type)])
	for script: Script in _scripts:
		for type: String in ["Node", "Node2D", "Label"]:
			_subjects.append([make(type, script), make(type, script)])
	var values := [
		null, 5, "abc", &"abc", Vector2(3, 4), Vector2i(-1, 2), Vector3(1, 2, 3), Vector3i(4, 5, 6), Vector4(1, 2, 3, 4),
		Color(0.2, 0.4, 0.6), Rect2(1, 2, 3, 4), Quaternion.IDENTITY, Plane.PLANE_XY, Transform2D.FLIP_X, Transform3D.FLIP_Y,
	]
	for value: Variant in values:
		_subjects.append([value, value])
	for container: Variant in [{}, {"x": 1, &"position": Vector2.ONE, "size": 9}, [1, 2, "b"], PackedInt32Array([1, 2])]:
		_subjects.append([container, container.duplicate()])


func make(type: String, script: Script = null) -> Object:
	var object: Object = ClassDB.instantiate(type)
	object.set_script(script)
	if object is Curve:
		object.add_point(Vector2(0, 1))
	return object


func compile_sites() -> void:
	var source := ""
	var twin := ""
	for name: String in properties:
		var place := '(at o "%s")' % name if "/" in name else "o." + name.replace("_", "-")
		var id := name.replace("/", "_")
		source += "(defn read_%s [o : Variant] : Array [%s])\n" % [id, place]
		source += "(defn write_%s [^mut o : Variant v : Variant] : Array (set! %s v) [o])\n" % [id, place]
		source += "(defn typed_%s [^mut o : Variant v : %s] : Array (set! %s v) [o])\n" % [id, type_of(properties[name][0]), place]
		twin += "func write_%s(o, v): %s = v; return [o]\n" % [id, "o['%s']" % name if "/" in name else "o." + name]
	for name: String in methods:
		for index: int in methods[name].size():
			var args: Array = methods[name][index]
			var names := ["a", "b"].slice(0, args.size())
			for way: String in ["call", "typed"]:
				var params := range(args.size()).map(func(at: int) -> String:
					return "%s : %s" % [names[at], type_of(args[at]) if way == "typed" else "Variant"])
				if way == "typed" or index == methods[name].map(func(it: Array) -> int: return it.size()).find(args.size()):
					var id := "%s_%s_%d" % [way, name, index if way == "typed" else args.size()]
					source += "(defn %s [o : Variant %s] : Array [(.%s o %s)])\n" % [id, " ".join(params), name, " ".join(names)]
	_ours = ours_of(source)
	_setters = gdscript(twin).new()


func type_of(value: Variant) -> String:
	return "Variant" if value == null else type_string(typeof(value))


## Gives a site each subject a few times running, and changes the scripts of nodes between uses.
func visit(use: Callable) -> void:
	for _round: int in 2:
		var start := random.randi()
		for step: int in _subjects.size():
			var pair := _subjects[(start + step) % _subjects.size()]
			use.call(pair)
			use.call(pair if chance(0.7) else pick(_subjects))
			if pair[0] is Node and chance(0.3):
				var former: Script = pair[0].get_script()
				for script: Script in [pick(_scripts), pick(_scripts + [null]), former]:
					pair[0].set_script(script)
					pair[1].set_script(script)
					use.call(pair)


func use_property(pair: Array, name: String, getter: Expression) -> void:
	var id := name.replace("/", "_")
	var value: Variant = pick(STRANGERS if chance(0.15) else properties[name])
	var is_typed := typeof(value) == typeof(properties[name][0]) and chance(0.5)
	var got: Array = _ours.call(("typed_" if is_typed else "write_") + id, pair[0], value)
	var subject := described(pair[0])
	# A release build of the engine does not refuse what a script must.
	if got or OS.is_debug_build():
		var wanted: Variant = _setters.call("write_" + id, pair[1], value)
		agree(plain(got), plain(wanted if wanted else []), "setting %s of %s" % [name, subject], [value])
	agree(plain(_ours.call("read_" + id, pair[0])), plain(evaluate(getter, [pair[1]])), "%s of %s" % [name, subject], [value])
	if pair[0] is Object:
		agree(plain([pair[0].get(name)]), plain([pair[1].get(name)]), "what was set as %s of %s" % [name, subject], [value])


func use_method(pair: Array, name: String, oracles: Array) -> void:
	var index: int = random.randi() % methods[name].size()
	var args: Array = methods[name][index]
	var site := "typed_%s_%d" % [name, index] if chance(0.5) else "call_%s_%d" % [name, args.size()]
	var got: Array = _ours.callv(site, [pair[0]] + args)
	if got or OS.is_debug_build():
		var wanted := evaluate(oracles[args.size()], [pair[1]] + args + [null, null])
		# With no arguments the form also reads a property.
		if wanted.is_empty() and args.is_empty():
			wanted = evaluate(oracles[3], [pair[1]]).filter(func(it: Variant) -> bool: return it is not Callable)
		agree(plain(got), plain(wanted), "calling %s of %s" % [name, described(pair[0])], args)
	if pair[0] is Object:
		agree(state_of(pair[0]), state_of(pair[1]), "the state after %s of %s" % [name, described(pair[0])], args)


## `has-method` with more names than are remembered, also of scripts and of a class that is not exposed.
func repertoires() -> void:
	var ours := ours_of("(defn has [o : Object name : StringName] : bool (o.has-method name))")
	var objects := _subjects.map(func(pair: Array) -> Variant: return pair[0]).filter(is_instance_of.bind(TYPE_OBJECT))
	objects.append_array([gdscript("static func bump(): pass"), gdscript("static func hide(): pass"), ours.get_script(), Node])
	var names := [&"new", &"bump", &"hide", &"free", &"absent", &""]
	names.append_array(ClassDB.class_get_method_list("Node2D", true).map(func(it: Dictionary) -> StringName: return it.name))
	for name: StringName in names + names:
		for object: Object in objects:
			agree(ours.has(object, name), object.has_method(name), "has_method of " + described(object), [name])


## The node at one path is replaced again and again.
func by_path() -> void:
	var source := """(defgodot-script Holder :extends Node
  (defn nudge [] : Array (inc! $Part.position.x 2) (set! $Part.visible false) [$Part.position (.get-child-count $Part)]))"""
	var holder: Node = adopt(ours_of(source))
	for turn: int in 120:
		var type: String = pick(["Node2D", "Sprite2D", "Node3D", "Control", "Timer"].filter(ClassDB.class_exists))
		var part: Node = make(type)
		part.name = "Part"
		holder.add_child(part)
		for count: int in range(1, 4):
			var moved: Variant = Vector3(2 * count, 0, 0) if type == "Node3D" else Vector2(2 * count, 0)
			agree(holder.nudge(), [] if part is Timer else [moved, 0], "$Part as a " + type)
		agree(part.get("visible"), null if part is Timer else false, "$Part.visible of a " + type)
		part.free()
	agree(holder.nudge(), [], "a missing $Part")


func state_of(object: Object) -> Array:
	return ["position", "rotation", "visible", "z_index", "text", "worth", "metadata/mark"].map(object.get)


func described(subject: Variant) -> String:
	if subject is Object:
		return "%s with script %d" % [subject.get_class(), _scripts.find(subject.get_script())]
	return type_string(typeof(subject))


## Results without what tells the two subjects apart.
func plain(results: Array) -> Array:
	if results.is_empty():
		return results
	match typeof(results[0]):
		TYPE_OBJECT: return ["object", results[0].get_class() if results[0] else ""]
		TYPE_CALLABLE: return ["method", results[0].get_method()]
		TYPE_SIGNAL: return ["signal", results[0].get_name()]
	return results
