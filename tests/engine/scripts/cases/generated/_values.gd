extends RefCounted
## A few values of each type that containers hold, by the type's name in Turmeric.

const Comparison := preload("_comparison.gd")

var of := {}

var _token: Script


func _init(case: Comparison) -> void:
	var zero := Comparison.negative_zero
	var marked := char(0xfeff) + "a"
	_token = load(case.beside("_token.tur"))
	of = {
		"int": [0, 1, -1, 7, 255, 256, -129, 0x7fffffff, 0x80000000, (1 << 32) + 7, Comparison.LEAST, Comparison.GREATEST],
		"float": [0.0, zero, 1.0, 7.0, 0.1, -2.5, 1e-42, 16777217.0, 1e300, INF, -INF, NAN],
		"bool": [false, true],
		"cstr": ["", "a", "b", "name", "é", "e\u0301", marked, "日本😀", "\u0001", "x".repeat(70), "ß".repeat(310)],
		"StringName": [&"", &"a", &"b", &"name", &"é", StringName(marked), &"日本😀"],
		"Vector2": [Vector2.ZERO, Vector2(zero, 0), Vector2(1, 2), Vector2(0.1, -INF), Vector2(NAN, 1)],
		"Vector2i": [Vector2i.ZERO, Vector2i(1, 2), Vector2i(2, 1), Vector2i(-1, -1), Vector2i.MIN, Vector2i.MAX],
		"Vector3": [Vector3.ZERO, Vector3(0, 0, zero), Vector3(1, 2, 3), Vector3(1, 2, 4), Vector3(INF, 1, NAN)],
		"Vector3i": [Vector3i.ZERO, Vector3i(1, 2, 3), Vector3i(1, 2, -3), Vector3i.MIN, Vector3i.MAX],
		"Vector4": [Vector4.ZERO, Vector4(1, 2, 3, 4), Vector4(1, 2, 3, zero), Vector4(1, NAN, 3, INF)],
		"Color": [Color.BLACK, Color(0, 0, 0, 0), Color(0.1, 0.2, 0.3, 0.4), Color(2, zero, INF, NAN)],
		"Transform3D": [Transform3D.IDENTITY, Transform3D.FLIP_Y, Transform3D(Basis.IDENTITY, Vector3(1, zero, NAN))],
		"Array": [[], [1], [1.0], [[2], "a"], PackedInt32Array([1]) as Array],
		"Dictionary": [{}, {"a": 1}, {"a": 2}, {1: [2]}],
		"Node": [null, case.adopt(Node.new()), case.adopt(Node.new()), case.adopt(Node2D.new())],
		"RefCounted": [null, RefCounted.new(), RefCounted.new(), Resource.new(), _token.new()],
		"Token": [null, _token.new(), _token.new(), _token.new()],
	}
	of.Variant = [
		null, false, true, 0, 1, 7, 1 << 40, 0.0, zero, 1.0, 2.5, NAN, "", "a", &"a", &"b", "é", Vector2(1, 2), Vector2i(1, 2),
		Vector3(1, 2, 3), Vector3i(1, 2, 3), Color.RED, Transform3D.FLIP_X, [1], {"a": 1}, of.Node[1], of.RefCounted[1], of.Token[1],
	]


## The type, class and script by which the engine types a container.
func typing(type: String) -> Array:
	match type:
		"Variant": return [TYPE_NIL, &"", null]
		"Token": return [TYPE_OBJECT, &"RefCounted", _token]
		"Node", "RefCounted": return [TYPE_OBJECT, StringName(type), null]
	return [typeof(of[type][0]), &"", null]
