extends Case
## What a file has and an export can no longer hold is loaded as far as it fits, and saved unchanged.

const ThreadedLoads := preload("res://threaded_loads.gd")
const STORED := {
	"best": {"carats": 3, "title": "ruby"},
	"latches": [{"Timed": 2.0}, {"Keyed": "gold"}, "Open"],
	"latch": {"Keyed": "iron"},
	"gems": [{"carats": "many", "name": "opal"}],
	"by_door": {"back": "Barred", "front": "Open"},
	"spare": {"carats": 2, "title": "jet"},
	"shelf": {"top": 4},
	"wear": 300,
	"floors": "two",
}
const LOADED := {
	"best": {"name": "glass", "carats": 3},
	"latches": [{"Timed": 2.0}, "Open"],
	"latch": {"Timed": 1.0},
	"gems": [{"name": "opal", "carats": 1}],
	"by_door": {"front": "Open"},
	"spare": {"name": "", "carats": 2},
	"shelf": [1],
	"wear": 3,
	"floors": 2,
}
const FLAWS := [
	"`best` has no field `title`",
	"`latches[1]` is a Latch, which has no variant `Keyed`",
	"`latch` is a Latch, which has no variant `Keyed`",
	"`gems[0].carats` expected int",
	"`by-door[\"back\"]` is a Latch, which has no variant `Barred`",
	"`spare` has no field `title`",
	"`shelf` expected Array",
	"`wear` holds 0 to 255",
	"`floors` expected int",
]
const SCRIPT := "[ext_resource type=\"Script\" path=\"%s\" id=\"1\"]\n"
const GATE := """[node name="Yard" type="Node"]
[node name="Gate" type="Node" parent="."]
script = ExtResource("1")
%s
"""
const TOWN := """[gd_scene format=3]
[ext_resource type="PackedScene" path="%s" id="1"]
[node name="Town" type="Node"]
[node name="Yard" parent="." instance=ExtResource("1")]
[node name="Gate" parent="Yard" index="0"]
bolts = ["Rusted", {"Timed": 5.0}]
[editable path="Yard"]
"""


func run() -> void:
	_saves_what_was_stored()
	_saves_a_change()
	_reads_text()
	await _names_the_file()
	await _keeps_a_scene()
	await _keeps_nodes()
	_follows_reloads()
	_converts_as_for_gdscript()


func _saves_what_was_stored() -> void:
	var path := _vault("old.tres", STORED)
	var vault := load(path)
	_has_loaded(vault, path)
	equal(vault.latch_count(), 2)
	vault.get_property_list()
	equal(vault.shelf, [1])
	for file: String in ["again.tres", "again.res"]:
		path = write(file, "")
		equal(ResourceSaver.save(vault, path), OK)
		vault = load(path)
		_has_loaded(vault, path)
	var copy := vault.duplicate(true)
	var saved := _saved(copy)
	_has_loaded(copy, "")
	saved = saved.replace("Array[Dictionary](", "").replace("Dictionary[String, Variant](", "")
	for export: String in STORED:
		check("%s = %s" % [export, var_to_str(STORED[export])] in saved, export)

	path = _vault("replaced.tres", {})
	vault = load(path)
	_vault("replaced.tres", {"latches": STORED.latches})
	ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
	equal(vault.latches, LOADED.latches)
	check("Keyed" in _saved(vault))
	expect_error(FLAWS[1])
	engine_log.take_error(FLAWS[1], "")


func _saves_a_change() -> void:
	var path := _vault("changed.tres", STORED)
	var vault := load(path)
	_has_loaded(vault, path)
	vault.add_latch()
	vault.best.carats = 4
	vault.latch = LOADED.latch
	vault.floors = 2
	var saved := _saved(vault)
	check("Keyed" not in saved and "ruby" not in saved and "two" not in saved, saved)
	check("many" in saved and "\"carats\": 4" in saved, saved)


func _reads_text() -> void:
	var text := "Object(Resource,\"script\":Resource(\"%s\"),\"best\":%s)"
	var vault: Resource = str_to_var(text % [beside("vault.tur"), var_to_str(STORED.best)])
	equal(vault.best, LOADED.best)
	check("ruby" in var_to_str(vault))
	expect_error(FLAWS[0])


func _names_the_file() -> void:
	var path := _vault("dropped.tres", {"latch": "Barred"})
	load(path)
	check(path in expect_error("no variant `Barred`", "vault.tur:7").get("message", ""))

	path = _vault("threaded.tres", {"latch": "Barred"})
	ResourceLoader.load_threaded_request(path)
	ThreadedLoads.settle([path])
	var vault := ResourceLoader.load_threaded_get(path)
	await frames(2)
	expect_error(path, "vault.tur:7")
	check("Barred" in _saved(vault))

	var inner := "[sub_resource type=\"Resource\" id=\"v\"]\nscript = ExtResource(\"1\")\nlatches = [3]\n"
	var outer := "[resource]\nmetadata/vault = SubResource(\"v\")\n"
	path = write("outer.tres", _head("vault.tur") + inner + outer)
	var holder := load(path)
	expect_error(path + "::v", "vault.tur:6")
	check("latches = [3]" in _saved(holder))


func _keeps_a_scene() -> void:
	var path := _yard("yard.tscn", "bolts = [\"Drawn\", {\"Keyed\": 1}]")
	var yard: Node = adopt(load(path).instantiate())
	await frames(2)
	expect_error("the node `Yard/Gate` of `%s`" % path, "gate.tur:4")
	equal(yard.get_node("Gate").bolts, ["Drawn"])
	check("Keyed" in _saved(_packed(yard), "tscn"))
	var copy := yard.get_node("Gate").duplicate()
	check("Keyed" in _saved(_packed(copy), "tscn"))
	copy.free()
	expect_error("no variant `Keyed`")

	path = write("town.tscn", TOWN % _yard("sound.tscn", "bolts = [\"Drawn\"]"))
	var town: Node = adopt(load(path).instantiate())
	equal(town.get_node("Yard/Gate").bolts, [{"Timed": 5.0}])
	expect_error(path, "gate.tur:4")
	check("Rusted" in _saved(_packed(town), "tscn"))


func _keeps_nodes() -> void:
	var path := _yard("watched.tscn", """bolts/value = ["Rusted", {"Watched": {"$node": ".."}}]
bolts/nodes = [NodePath("..")]""")
	var heading := "parent=\".\" node_paths=PackedStringArray(\"bolts/nodes\")"
	write("watched.tscn", FileAccess.get_file_as_string(path).replace("parent=\".\"", heading))
	var yard: Node = adopt(load(path).instantiate())
	await frames(2)
	expect_error("no variant `Rusted`", "gate.tur:4")
	equal(yard.get_node("Gate").bolts, [{"Watched": yard}])
	var saved := _saved(_packed(yard), "tscn")
	check("Rusted" in saved and "$node" in saved, saved)


func _follows_reloads() -> void:
	var source := "(defdata Way (Up) (Down) %s) (defgodot-script Lift :extends Resource :exports ((ways : (Vec Way))))"
	var script := compile(source % "(Aside int)")
	var lift: Resource = script.new()
	lift.ways = ["Down", {"Aside": 2}]
	script.source_code = source % ""
	equal(script.reload(true), OK)
	expect_error("`ways` has changed its type")
	check("\"Aside\": 2" in _saved(lift))
	script.source_code = source % "(Aside int)"
	equal(script.reload(true), OK)
	equal(lift.ways, ["Down", {"Aside": 2}])


## The loader converts a typed container itself, so no script sees the elements of one that it refuses.
func _converts_as_for_gdscript() -> void:
	for script: String in ["vault.tur", "_vault.gd"]:
		var text := _head(script) + "[resource]\nscript = ExtResource(\"1\")\nshelf = [2, \"top\"]\n"
		equal(load(write(script + ".tres", text)).shelf, [])
		expect_error("Unable to convert")


func _has_loaded(vault: Resource, path: String) -> void:
	for export: String in LOADED:
		equal(vault.get(export), LOADED[export])
	for index: int in FLAWS.size():
		var message: String = expect_error(FLAWS[index], "vault.tur:%d" % (5 + index)).get("message", "")
		check(path.is_empty() or path in message, message)


func _head(script: String) -> String:
	return "[gd_resource type=\"Resource\" format=3]\n" + SCRIPT % beside(script)


func _vault(file: String, values: Dictionary) -> String:
	var text := _head("vault.tur") + "[resource]\nscript = ExtResource(\"1\")\n"
	for export: String in values:
		text += "%s = %s\n" % [export, var_to_str(values[export])]
	return write(file, text)


func _yard(file: String, values: String) -> String:
	return write(file, "[gd_scene format=3]\n" + SCRIPT % beside("gate.tur") + GATE % values)


func _packed(node: Node) -> PackedScene:
	var scene := PackedScene.new()
	equal(scene.pack(node), OK)
	return scene


func _saved(resource: Resource, extension := "tres") -> String:
	var path := write("saved." + extension, "")
	equal(ResourceSaver.save(resource, path), OK)
	return FileAccess.get_file_as_string(path)
