extends Case
## A `Variant` keeps its type through JSON and through plain data, and is never shared with either.


func run() -> void:
	var clerk: RefCounted = spawn("ledger.tur")
	var counts: Array[int] = [1, 2]
	var prices: Dictionary[StringName, float] = {&"tea": NAN}
	var nested: Array[Array] = [[load(beside("dusk.tres"))], counts]
	var ramps: Array[Gradient] = [load(beside("dusk.tres")), null]
	var values: Array = [
		null, true, 3, 3.0, INF, "inf", &"name", ^"a/b", counts, prices, nested, ramps, [], {},
		{"a": [1, {2: Vector2.ONE}]}, {"$Vector2": [1, 2]}, {"$resource": "res://none.tres"}, {a = 1},
	]
	for type: int in TYPE_MAX:
		if type not in [TYPE_OBJECT, TYPE_CALLABLE, TYPE_SIGNAL, TYPE_RID]:
			values.append(type_convert([1, 2] if type >= TYPE_PACKED_BYTE_ARRAY and type <= TYPE_PACKED_STRING_ARRAY else null, type))
	for value: Variant in values:
		var plain: Variant = bytes_to_var(var_to_bytes(clerk.loose_data(value)))
		for back: Variant in [clerk.loose_of_data(plain), clerk.loose_of_json(clerk.loose_json(value))]:
			equal(var_to_str(back), var_to_str(value))

	equal(clerk.loose_json([1, 1.0, Vector2(1, 2), counts, -INF]),
			'[1,1.0,{"$Vector2":[1.0,2.0]},{"$Array[int]":[1,2]},{"$float":"-inf"}]')
	equal(clerk.loose_json({1: "a"}), '{"$Dictionary":[[1,"a"]]}')

	var original := {"list": [1], "bytes": PackedByteArray([1])}
	for copy: Dictionary in [clerk.loose_data(original), clerk.loose_of_data(original)]:
		copy.list.append(2)
		copy.bytes.append(2)
	equal(original, {"list": [1], "bytes": PackedByteArray([1])})

	clerk.loose_data({"deep": [run]})
	expect_error('["deep"][0]: a Callable cannot be stored', "ledger.tur:33")
	clerk.loose_json([self])
	expect_error("it is no resource", "ledger.tur:34")
