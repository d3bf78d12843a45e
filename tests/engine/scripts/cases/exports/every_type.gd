extends Case
## An export of any data type is plain data, and comes back whole from every sort of file and copy.

const FILLED := {
	"state": {"Say": {"text": "hi", "volume": 0.5}},
	"states": ["Idle", {"Hurt": 9007199254740993}, {"Walk": [Vector2(1, 2), 0.1]}],
	"stock": {"a": {"name": "axe", "count": 2, "rarity": 1}},
	"grid": {Vector2i(1, 2): [3, 4]},
	"prices": {["gem", 2]: 1.5},
	"tags": ["old"],
	"seen": [7],
	"span": [1, "one"],
	"best": null,
	"doubt": {"Some": null},
	"outcome": {"Err": "no"},
	"path": [1, 2],
	"tree": {"Branch": [{"Leaf": 1}, {"Branch": [{"Leaf": 2}, {"Leaf": 3}]}]},
	"root": {"name": "", "folders": [{"name": "art", "folders": [{"name": "ui", "folders": []}]}]},
	"purses": {"left": {"coins": 5}},
	"owner": {"Holder": [{"coins": 6}, "Ann"]},
	"id": 4,
	"mixed": {"either": Vector2(3, 4), "prize": {"Item": {"name": "cup", "count": 1, "rarity": 0}}, "letter": "é"},
	"rows": [[{"name": "oar", "count": 2, "rarity": 0}]],
}


func run() -> void:
	var realm: Resource = spawn("realm.tur")
	for export: String in FILLED:
		equal(realm.get_script().get_property_default_value(export), realm.get(export))
	equal([realm.state, realm.tree, realm.owner], ["Idle", {"Leaf": 0}, {"Holder": [{"coins": 0}, ""]}])
	equal(realm.mixed, {"either": 0, "prize": 0, "letter": " "})
	check("state" not in FileAccess.get_file_as_string(_save(realm, "untouched.tres")), "a default was saved")

	realm.fill()
	var copies := [realm, realm.duplicate(), realm.duplicate(true), str_to_var(var_to_str(realm))]
	for file: String in ["realm.tres", "realm.res"]:
		copies.append(load(_save(realm, file)))
	for copy: Resource in copies:
		_is_filled(copy, realm.describe())
	_in_scenes(realm.describe())
	_nests_as_deep_as_the_engine()
	_refuses_what_is_not_data()


func _in_scenes(description: String) -> void:
	var source := FileAccess.get_file_as_string(beside("realm.tur"))
	source = source.replace(":extends Resource", ":extends Node").replace("(owner :", "(keeper :")
	source = source.replace(" owner ", " keeper ").replace(" owner)", " keeper)")
	var script: TurmericScript = load(write("realm_node.tur", source))
	var node: Node = adopt(script.new())
	node.fill()
	var scene := PackedScene.new()
	equal(scene.pack(node), OK)
	equal(adopt(node.duplicate()).describe(), description)
	for file: String in ["realm.tscn", "realm.scn"]:
		equal(adopt(load(_save(scene, file)).instantiate()).describe(), description)

	# Every type that holds an `Item` becomes another.
	script.source_code = source.replace("rarity : Rarity]", "rarity : Rarity (worn : bool true)]")
	equal(script.reload(true), OK)
	equal(node.stock, {"a": {"name": "axe", "count": 2, "rarity": 1, "worn": true}})
	equal([node.best, node.tree, node.rows[0][0].worn], [null, FILLED.tree, true])


func _nests_as_deep_as_the_engine() -> void:
	var realm: Resource = spawn("realm.tur")
	realm.nest(49)
	for file: String in ["deep.tres", "deep.res"]:
		equal(load(_save(realm, file)).describe(), realm.describe())
	realm.nest(50)
	realm.get("tree")
	expect_error("`tree` holds itself, or nests more than 100 deep", "realm.tur:24")
	realm.nest(0)

	realm.loop_folders()
	realm.get("root")
	expect_error("holds itself", "realm.tur:25")
	realm.clear_folders()

	var folder := {"name": "loop", "folders": []}
	folder.folders.append_array([folder, folder])
	realm.root = folder
	expect_error("`root` holds itself", "realm.tur:25")
	realm.root.folders.append(folder)
	equal(realm.root, {"name": "", "folders": []})
	expect_error("`root` holds itself", "realm.tur:25")
	folder.clear()


func _refuses_what_is_not_data() -> void:
	var script := "(defdata Job (Rest) (Work %s))\n(defgodot-script A :exports ((jobs : (Map int Job))))"
	refuse(script % "(fn [] int)", "in `Work` is a function", 2)
	refuse(script % "Callable", "holds a `Callable`, which the engine cannot save", 2)


func _is_filled(realm: Resource, description: String) -> void:
	for export: String in FILLED:
		equal(realm.get(export), FILLED[export])
	equal(realm.describe(), description)


func _save(resource: Resource, file: String) -> String:
	var path := write(file, "")
	equal(ResourceSaver.save(resource, path), OK)
	return path
