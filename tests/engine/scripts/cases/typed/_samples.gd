extends RefCounted
## Seeded values of the types that scripts hold in registers: ordinary ones, and those at the edges.

const TYPES := [
	"bool", "int", "float", "Vector2", "Vector2i", "Vector3", "Vector3i", "Vector4", "Vector4i", "Rect2", "Rect2i",
	"AABB", "Plane", "Quaternion", "Basis", "Transform2D", "Transform3D", "Projection", "Color",
]
const INTEGERS: Array[int] = [
	0, 1, -1, 2, 46341, 0x7fffffff, -0x80000000, 0x80000000, 0x100000005, (1 << 53) + (1 << 29) + 1,
	0x7fffffffffffffff, -0x7fffffffffffffff - 1,
]
## Computed, because GDScript's constants do not tell zero from negative zero.
static var floats: Array[float] = [
	0.0, -1.0 / INF, 1.0, -1.0, 0.5, -2.5, 0.00001, 0.000009999, 1e-20, -1e-30, 1e-42, 1e-300,
	2147483648.0, -3e9, 9223372036854775808.0, 1e20, -3e38, 1e300, INF, -INF, NAN,
]

var _random := RandomNumberGenerator.new()
## How many of the numbers lie at an edge, and at which, if it is the same for all.
var _share := 0.0
var _edge := -1


func _init() -> void:
	_random.seed = 20260101


static func is_whole(type: String) -> bool:
	return type == "int" or type.ends_with("i")


## Lists of arguments. Each parameter is wholly at each edge in turn, and then edges are mixed.
func arguments(types: Array) -> Array[Array]:
	var lists: Array[Array] = []
	for edge: int in floats.size():
		lists.append(types.map(_at.bind(1.0, edge)))
		for index: int in types.size():
			lists.append(types.map(ordinary))
			lists[-1][index] = _at(types[index], 1.0, edge)
		if types.size() > 1 and types[0] == types[1]:
			lists.append(types.map(ordinary))
			lists[-1][1] = lists[-1][0]
		for share: float in [0.0, 0.15, 0.5, 1.0, 1.0]:
			lists.append(types.map(_at.bind(share, -1)))
	return lists if types else lists.slice(0, 1)


func ordinary(type: String) -> Variant:
	return _at(type, 0.0, -1)


func _at(type: String, share: float, edge: int) -> Variant:
	_share = share
	_edge = edge
	match type:
		"bool": return _random.randf() < 0.5
		"int": return _int()
		"float": return _float()
		"Vector2": return _vector2()
		"Vector3": return _vector3()
		"Vector4": return _vector4()
		"Vector2i": return Vector2i(_int(), _int())
		"Vector3i": return Vector3i(_int(), _int(), _int())
		"Vector4i": return Vector4i(_int(), _int(), _int(), _int())
		"Color": return Color(_float(), _float(), _float(), _float())
		"Rect2": return Rect2(_vector2(), _vector2().abs() if share == 0.0 else _vector2())
		"Rect2i": return Rect2i(_int(), _int(), _int(), _int())
		"AABB": return AABB(_vector3(), _vector3().abs() * 2.0 if share == 0.0 else _vector3())
		"Plane": return Plane(_vector3(), _float())
		"Basis": return Basis(_vector3(), _vector3(), _vector3())
		"Transform2D": return Transform2D(_vector2(), _vector2(), _vector2())
		"Transform3D": return Transform3D(_vector3(), _vector3(), _vector3(), _vector3())
		"Projection": return Projection(_vector4(), _vector4(), _vector4(), _vector4())
	return Quaternion.from_euler(_vector3()) if share == 0.0 else Quaternion(_float(), _float(), _float(), _float())


func _int() -> int:
	if _random.randf() >= _share:
		return _random.randi_range(1, 40) * (1 if _random.randf() < 0.5 else -1)
	return INTEGERS[(_random.randi() if _edge < 0 else _edge) % INTEGERS.size()]


func _float() -> float:
	if _random.randf() >= _share:
		return _random.randf_range(-9.0, 9.0) / 0.7
	return floats[(_random.randi() if _edge < 0 else _edge) % floats.size()]


func _vector2() -> Vector2:
	return Vector2(_float(), _float())


func _vector3() -> Vector3:
	return Vector3(_float(), _float(), _float())


func _vector4() -> Vector4:
	return Vector4(_float(), _float(), _float(), _float())
