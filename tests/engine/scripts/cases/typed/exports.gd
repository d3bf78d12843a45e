extends Case


func run() -> void:
	var script: Script = load(beside("chest.tur"))
	var listed := {}
	for property: Dictionary in script.get_script_property_list():
		listed[property.name] = property
	var reference: Script = load(beside("_chest.gd"))
	for property: Dictionary in reference.get_script_property_list():
		if property.usage & PROPERTY_USAGE_CATEGORY == 0:
			for key: String in ["type", "hint", "hint_string"]:
				equal(str(listed[property.name][key]), str(property[key]).replace(".0", ""))
	equal(script.get_property_default_value("reach"), Vector2(1, 2.5))
	equal(script.get_property_default_value("best"), {"name": "axe", "sell_price": 3})
	equal(script.get_script_constant_map()["Mood"], {"CALM": 0, "VERY_ANGRY": 1})

	var chest: Resource = script.new()
	chest.fill()
	var path := write("chest.tres", "")
	equal(ResourceSaver.save(chest, path), OK)
	var loaded: Resource = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	equal(loaded.worth(), 9 + 20 + 300)
	loaded.best = {"name": "saved before it had a price"}
	equal(loaded.worth(), 3 + 20 + 300)
