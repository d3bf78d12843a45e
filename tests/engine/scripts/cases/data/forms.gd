extends Case
## The stored form of each sort of type. It is frozen: saves in the wild have it.

const SAMPLE := {
	"wares": [{"name": "salt", "unit_price": 5}, {"name": "tea", "unit_price": 9}],
	"deals": [
		"Gift",
		{"Sale": 3},
		{"Swap": [{"name": "a", "unit_price": 5}, {"name": "b", "unit_price": 5}]},
		{"Loan": {"days": 7, "note": null}},
	],
	"stock": {"tea": 2, "salt": 1},
	"stalls": {Vector2i(1, -2): &"north"},
	"tint": Color(0.1, 0.2, 0.3),
	"pinned": {"Some": null},
}
const JSON_SAMPLE := '{"wares":[{"name":"salt","unit_price":5},{"name":"tea","unit_price":9}],' \
		+ '"deals":["Gift",{"Sale":3},{"Swap":[{"name":"a","unit_price":5},{"name":"b","unit_price":5}]},' \
		+ '{"Loan":{"days":7,"note":null}}],"stock":{"tea":2,"salt":1},"stalls":[[[1,-2],"north"]],' \
		+ '"tint":[0.1,0.2,0.3,1.0],"pinned":{"Some":null}}'


func run() -> void:
	var clerk: RefCounted = spawn("ledger.tur")
	var data: Dictionary = clerk.sample()
	equal(data, SAMPLE)
	equal(data.stock.keys(), ["tea", "salt"])
	equal(data.wares.get_typed_builtin(), TYPE_DICTIONARY)
	equal(data.stock.get_typed_value_builtin(), TYPE_INT)
	equal(clerk.again(SAMPLE), SAMPLE)
	equal(clerk.again(bytes_to_var(var_to_bytes(data))), SAMPLE)
	equal(clerk.again(str_to_var(var_to_str(data))), SAMPLE)
	equal(clerk.as_json(SAMPLE), JSON_SAMPLE)
	equal(clerk.of_json(JSON_SAMPLE), SAMPLE)
	# The engine's reader makes a float of every number.
	equal(clerk.again(JSON.parse_string(JSON_SAMPLE)), SAMPLE)

	equal(clerk.ware({"name": "a"}), {"name": "a", "unit_price": 5})
	equal(clerk.ware({cost = 2, name = &"a"}), {"name": "a", "unit_price": 2})
	equal(clerk.ware({"unit-price": 3, "name": "a"}), {"name": "a", "unit_price": 3})

	var kit := {
		"pose": Transform3D(Basis(Vector3.UP, 0.3), Vector3(INF, -0.0, 1e-40)),
		"cell": Vector2i(-2147483648, 2147483647),
		"group": &"foes",
		"path": ^"../A:b",
		"bytes": PackedByteArray([0, 255]),
		"line": PackedVector2Array([Vector2(0.1, 7.038531e-26)]),
		"scores": [9007199254740993],
		"names": {"$cash": -INF},
		"wares": [{"name": "a", "unit_price": 1}],
	}
	var text: String = clerk.kit_json(kit)
	check('"cell":[-2147483648,2147483647],"group":"foes","path":"../A:b","bytes":[0,255],' in text, text)
	check('"scores":[9007199254740993],"names":[["$cash","-inf"]],' in text, text)
	equal(clerk.kit_json(clerk.kit(text)), text)
	var back: Dictionary = clerk.kit(text)
	for field: String in ["pose", "cell", "group", "path", "bytes", "line", "scores", "wares"]:
		equal(back[field], kit[field])
