extends "_files.gd"
## Every sort of type passes unchanged through a format's resource, and through a duplicate of that.

var _count := 0


func run() -> void:
	_passes("", "int", "9007199254740993")
	_passes("", "(Option (Option int))", '{"Some":null}')
	_passes("", "(Map Vector2i cstr)", '[[[1,2],"a"],[[3,4],"b"]]')
	_passes("", "(Set int)", "[1,2,30]")
	_passes("", "(Pair uint64 Sym)", '[18446744073709551615,"up"]')
	_passes("", "Variant", '{"a":{"$Vector2":[1.0,2.0]},"b":[null,1.0]}')
	_passes("(defdata Tree (Leaf) (Fork Tree Tree))", "Tree", '{"Fork":["Leaf",{"Fork":["Leaf","Leaf"]}]}')
	_passes("(defstruct Box [A] [held : A])", "(Box float)", '{"held":"nan"}')
	_passes("(defstruct ^heap Link [next : (Option Link)])", "Link", '{"next":{"next":null}}')
	_passes("(defstruct Bare [])", "Bare", "{}")
	_passes("(defopaque Gold int) (defstruct Mixed [gold : Gold either : (int | cstr) bytes : PackedByteArray])",
		"Mixed", '{"gold":3,"either":"x","bytes":[0,255]}')
	_passes("(defstruct Named [value : int file : int given : int path : int save : int changed : int resource-name : int hit-points : int])",
		"Named", '{"value":1,"file":2,"given":3,"path":4,"save":5,"changed":6,"resource_name":7,"hit_points":8}')
	_hints_and_refinements()


func _hints_and_refinements() -> void:
	var script := _declare("(defstruct Knob [(turn : int 2 :range [0 11])])", "Knob")
	var turn: Dictionary = script.new().get_property_list().filter(func(it): return it.name == "turn")[0]
	equal(turn.hint, PROPERTY_HINT_RANGE)

	script = _declare("", "(Vec #refine{n : int | (> n 0)})")
	refused_by_load(_file("[1,\n0]"), "[1]: ", 5)
	check(script.can_instantiate())


func _passes(types: String, type: String, data: String) -> void:
	var script := _declare(types, type)
	var path := _file(data)
	var loaded: Resource = fetch(path)
	check(loaded.get_script() == script)
	for resource: Resource in [loaded, loaded.duplicate(true)]:
		equal(ResourceSaver.save(resource, path), OK)
		equal(_squeezed(text_of(path)), _squeezed(envelope("kind%d" % _count, 1, data)))


func _declare(types: String, type: String) -> Script:
	_count += 1
	var form := '(defformat Kind%d :type %s :extension "kind%d")' % [_count, type, _count]
	return load(write("kind%d.tur" % _count, types + form))


func _file(data: String) -> String:
	return write("sample.kind%d" % _count, envelope("kind%d" % _count, 1, data))


func _squeezed(text: String) -> String:
	return RegEx.create_from_string("\\s").sub(text, "", true)
