extends Case
## An export of each type that a file can hold is listed with that type, and survives a save.


func run() -> void:
	var basis := Basis(Vector3(1, 2, 3), Vector3(4, 5, 6), Vector3(7, 8, 9))
	var values := [
		true, -7, 2.5, "größe", Vector2(1, -2), Vector2i(-1, 2), Rect2(1, 2, 3, 4), Rect2i(-1, 2, 3, 4),
		Vector3(1, 2, 3), Vector3i(1, -2, 3), Transform2D(Vector2(1, 2), Vector2(3, 4), Vector2(5, 6)), Vector4(1, 2, 3, 4),
		Vector4i(1, 2, 3, -4), Plane(1, 2, 3, 4), Quaternion(1, 2, 3, 4), AABB(Vector3(1, 2, 3), Vector3(4, 5, 6)),
		basis, Transform3D(basis, Vector3(-1, -2, -3)), Projection(Transform3D(basis, Vector3.ONE)), Color(0.5, 0.25, 1),
		&"name", ^"a/b:c", {"a": 1}, [1, "b"],
		PackedByteArray([1, 255]), PackedInt32Array([-1]), PackedInt64Array([1 << 40]), PackedFloat32Array([0.5]),
		PackedFloat64Array([0.25]), PackedStringArray(["a"]), PackedVector2Array([Vector2.ONE]),
		PackedVector3Array([Vector3.UP]), PackedColorArray([Color.RED]), PackedVector4Array([Vector4.ONE]),
	]
	equal(values.size(), TYPE_MAX - [TYPE_NIL, TYPE_RID, TYPE_OBJECT, TYPE_CALLABLE, TYPE_SIGNAL].size())
	var exports := "(anything : Variant)"
	for value: Variant in values:
		var names := {n = typeof(value), type = "cstr" if value is String else type_string(typeof(value))}
		exports += "(one{n} : {type}) (many{n} : (Array {type}))".format(names)
	var script: Script = load(write("all.tur", "(defgodot-script All :extends Resource :exports (%s))" % exports))

	var listed := {}
	for property: Dictionary in script.get_script_property_list():
		if property.usage & PROPERTY_USAGE_DEFAULT == PROPERTY_USAGE_DEFAULT:
			listed[property.name] = property.type
	var saved: Resource = script.new()
	saved.anything = Vector2i.UP
	for value: Variant in values:
		var n := typeof(value)
		equal([listed.get("one%d" % n), listed.get("many%d" % n)], [n, TYPE_ARRAY])
		equal(saved.get("one%d" % n), type_convert(null, n) if value is not String else "")
		saved.set("one%d" % n, value)
		saved.get("many%d" % n).append(value)

	for extension: String in ["tres", "res"]:
		var path := write("all." + extension, "")
		equal(ResourceSaver.save(saved, path), OK)
		var loaded: Resource = load(path)
		check(loaded != saved)
		equal(loaded.anything, Vector2i.UP)
		for value: Variant in values:
			var many: Array = loaded.get("many%d" % typeof(value))
			equal(loaded.get("one%d" % typeof(value)), value)
			equal([many, many.get_typed_builtin()], [[value], typeof(value)])
