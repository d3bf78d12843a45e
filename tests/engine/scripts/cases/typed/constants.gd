extends Case
## Every constant in the API description has the value that the running engine gives it.


func run() -> void:
	var names := PackedStringArray()
	var wanted := []
	var unlisted := PackedStringArray()
	var unlisted_at: Array[int] = []
	for entry: Array in load("res://description.json").data.constants:
		var owner_name: String = entry[0]
		var is_class := ClassDB.class_exists(owner_name)
		for constant: String in entry[1]:
			if is_class and ClassDB.class_has_integer_constant(owner_name, constant):
				wanted.append(ClassDB.class_get_integer_constant(owner_name, constant))
			elif owner_name.is_empty() or owner_name in preload("_samples.gd").TYPES:
				unlisted.append(("%s.%s" % [owner_name, constant]).trim_prefix("."))
				unlisted_at.append(wanted.size())
				wanted.append(null)
			else:
				# An export has no editor classes, and a trimmed one lacks more.
				continue
			names.append(("%s/%s" % [owner_name, constant]).trim_prefix("/"))
	# Only GDScript can tell the global constants, and those of builtin types.
	var reference := GDScript.new()
	reference.source_code = "func values(): return [%s]" % ", ".join(unlisted)
	equal(reference.reload(), OK)
	var values: Array = reference.new().values()
	for index: int in values.size():
		wanted[unlisted_at[index]] = values[index]

	check(names.size() > (4500 if ClassDB.class_exists("XRServer") else 3500), "only %d constants were found" % names.size())
	const BATCH := 100
	var source := ""
	for start: int in range(0, names.size(), BATCH):
		source += "(defn f%d [] : Array [%s])\n" % [start, " ".join(names.slice(start, start + BATCH))]
	var script := RefCounted.new()
	script.set_script(compile(source))
	var got := []
	for start: int in range(0, names.size(), BATCH):
		got.append_array(script.call("f%d" % start))
	for index: int in names.size():
		if var_to_bytes(got[index]) != var_to_bytes(wanted[index]):
			check(false, "%s is %s, not %s" % [names[index], var_to_str(got[index]), var_to_str(wanted[index])])

	var window := Window.new()
	window.set_script(compile("""(defgodot-script Counts :extends Window
  (defn spellings [] : Array [FLAG_MAX self.FLAG_MAX Flags/FLAG_MAX Window/Flags/FLAG_MAX PropertyHint/PROPERTY_HINT_MAX]))"""))
	equal(window.spellings(), [Window.FLAG_MAX, Window.FLAG_MAX, Window.FLAG_MAX, Window.FLAG_MAX, PROPERTY_HINT_MAX])
	window.free()
