@tool
extends "res://steps.gd"
## The designer's values for exports whose defaults are computed, and whose types change.

const KITE := "res://kite.tur"
const FILE := "res://kite.tres"


func change_exports() -> void:
	var script: Script = load(KITE)
	var kite: Resource = script.new()
	check(kite.get("tint") == Color("#ff8800") and kite.get("lean") == deg_to_rad(45), "computed defaults show")
	check(kite.get("frame") == {"spars": 4}, "so does a struct's")
	check(kite.get("gust") == null, "an unknown default is not passed off as zero")
	check(_saved(kite).is_empty(), "no default is saved, nor null in place of one")

	var chosen := {"tint": Color.BLACK, "lean": 0.0, "gust": 0, "line": 7}
	for property: String in chosen:
		kite.set(property, chosen[property])
	kite.get("frame").spars = 6
	kite.get("bows").append(2)
	var lines := _saved(kite)
	for line: String in ["tint = Color(0, 0, 0, 1)", "lean = 0", "gust = 0", "line = 7", '"spars": 6', "bows = Array[int]([2])"]:
		check(line in lines, "the file has %s:\n%s" % [line, lines])
	kite = ResourceLoader.load(FILE, "", ResourceLoader.CACHE_MODE_IGNORE)
	check(_saved(kite) == lines, "loading and saving changes nothing")

	# Each of these compiles on the way to something else, as the script editor sees while one types.
	for edits: Array in [["line : int 70", "line : int 7"], ["line", "lin"], ["lin : int 7", "lin : float 70"], ["lin", "line"]]:
		edit(KITE, edits[0], edits[1])
		_saved(kite)
	check(is_same(kite.get("line"), 7.0), "a value outlives a passing default, a passing name and a new type")
	edit(KITE, "spars : int])\n(defn square [] (Frame 4", "spars : int span : float])\n(defn square [] (Frame 4 1.5")
	check(kite.get("frame") == {"spars": 6, "span": 1.5}, "a struct's new field shows its default")

	edit(KITE, "(bows : (Vec int))", "(bows : Vector2)")
	check("bows = Array[int]([2])" in _saved(kite), "a value that no longer fits is reported, and still saved")
	edit(KITE, "(bows : Vector2)", "(bows : (Vec float))")
	check(is_same(kite.get("bows")[0], 2.0), "it is converted once it fits again")

	kite.set("lean", deg_to_rad(45))
	kite.set("gust", null)
	edit(KITE, "deg-to-rad 45", "deg-to-rad 30")
	check(kite.get("lean") == deg_to_rad(30) and "gust" not in _saved(kite), "reverted exports follow the script")

	edit(KITE, ":tool false", ":tool true")
	check(kite.get("ramp") is Gradient and kite.get("line") == 7.0, "a tool gets its true defaults, and the choices")
	EditorInterface.inspect_object(kite)
	await settle()
	for button: Button in EditorInterface.get_inspector().find_children("*", "Button", true, false):
		if button.text == "Reel in":
			button.pressed.emit()
	check(kite.get("line") == 6.0, "the inspector's button runs")
	check("reel" not in _saved(kite), "the button is not saved")
	EditorInterface.inspect_object(null)


## Saves a resource, and gives the lines of its script's values.
func _saved(resource: Resource) -> String:
	check(ResourceSaver.save(resource, FILE) == OK, "the resource is saved")
	var text := FileAccess.get_file_as_string(FILE).get_slice("script = ExtResource(", 1)
	return text.substr(text.find("\n")).strip_edges()
