extends Case
## A value of each type survives a typed method, a field, a Variant and an array.


func run() -> void:
	var basis := Basis(Vector3(1, 2, 3), Vector3(4, 5, 6), Vector3(7, 8, 9))
	var values := [
		true, -7, 2.5, "größe", Vector2(1, -2), Vector2i(-1, 2), Rect2(1, 2, 3, 4), Rect2i(-1, 2, 3, 4),
		Vector3(1, 2, 3), Vector3i(1, -2, 3), Transform2D(0.5, Vector2(1, 2)), Vector4(1, 2, 3, 4),
		Vector4i(1, 2, 3, -4), Plane(1, 2, 3, 4), Quaternion(1, 2, 3, 4), AABB(Vector3(1, 2, 3), Vector3(4, 5, 6)),
		basis, Transform3D(basis, Vector3(-1, -2, -3)), Projection.create_perspective(60, 1.5, 0.1, 10), Color.CORAL,
		&"name", ^"a/b:c", get_viewport().get_viewport_rid(), self, run, ready, {"a": 1}, [1, "b"],
		PackedByteArray([1, 255]), PackedInt32Array([-1]), PackedInt64Array([1 << 40]), PackedFloat32Array([0.5]),
		PackedFloat64Array([0.1]), PackedStringArray(["a"]), PackedVector2Array([Vector2.ONE]),
		PackedVector3Array([Vector3.UP]), PackedColorArray([Color.RED]), PackedVector4Array([Vector4.ONE]),
	]
	equal(values.size(), TYPE_MAX - 1)
	var fields := ""
	var methods := ""
	for value in values:
		var names := {n = typeof(value), type = "cstr" if value is String else type_string(typeof(value))}
		fields += "(field{n} : {type})".format(names)
		methods += """
  (defn same{n} [x : {type}] : {type} x)
  (defn unpack{n} [x : Variant] : {type} x)
  (defn pack{n} [x : {type}] : Variant x)
  (defn store{n} [x : {type}] (set-meta "stored" x))""".format(names)
	var object: Object = compile("(defgodot-script Values :extends RefCounted :fields (%s)%s)" % [fields, methods]).new()
	for value in values:
		var n := typeof(value)
		for method in ["same", "unpack", "pack"]:
			equal(object.call(method + str(n), value), value)
		object.call("store%d" % n, value)
		equal(object.get_meta("stored"), value)
		object.set("field%d" % n, value)
		equal(object.get("field%d" % n), value)
