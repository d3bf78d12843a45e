extends Node
## Uses every script and file from GDScript, and prints what it finds.

@onready var hero: Hero = $Hero


func _ready() -> void:
	print("BEGIN")
	classes()
	saved_values()
	await calls()
	for stop: String in ["places", "loops", "engine", "dynamic", "crossing", "language"]:
		$Tour.call(stop)
	note("awaited", await $Tour.wait_for(hero))
	hero.lives = 0
	formats()
	note("entries", Journal.entry_count())
	print("END")
	get_tree().quit()


func note(topic: String, value: Variant) -> void:
	Journal.note(topic, value)


func classes() -> void:
	for name: String in [
		"TurmericLanguage", "TurmericScript", "TurmericResourceLoader", "TurmericResourceSaver", "ResourceFormat",
		"NoteResource", "NoteLoader", "NoteSaver",
	]:
		note(name, ClassDB.get_parent_class(name))
	note("setting", ProjectSettings.get_setting("turmeric/jit/enabled"))
	for entry: Dictionary in ProjectSettings.get_global_class_list():
		if entry["class"] == &"Hero":
			note("global class", [entry.base, entry.language, entry.icon])
	var script := TurmericScript.new()
	script.source_code = "(defn twice [n : int] : int (* 2 n))"
	note("from source", [script.reload(), script.is_valid(), script.new().twice(4)])
	note("statics", [Actor.count_made(), load("res://actor.tur").get_script_constant_map(), Weapon.Rarity.RARE])


func saved_values() -> void:
	note("hero", [hero.nickname, hero.speed, hero.home.name, hero.route, hero.purse, hero.weights, hero.sprite.position])
	var sword: Weapon = hero.weapon
	note("sword", [sword.title, sword.rarity, sword.element, sword.traits, sword.glow, sword.serial, sword.power()])
	for property: Dictionary in sword.get_script().get_script_property_list():
		if property.usage != PROPERTY_USAGE_NONE:
			note("export", [property.name, property.type, property.hint, property.hint_string, property.usage])
	note("rpc", hero.get_script().get_rpc_config())
	note("embedded", $Sign.read_out())


func calls() -> void:
	note("describe", [str(hero), $Sidekick.describe(), hero is Actor])
	hero.shouted.connect(func(words: String) -> void: note("shouted", words))
	hero.shout()
	hero.call("shout", "Ho")
	note("opaque", hero.strike(hero.charge(2.5)))
	note("option", [hero.find_coin("gold"), hero.call("find-coin", "tin")])
	note("lives", [await hero.take_hit(2), %Lives.text, hero.is_alive])
	$Walker.stepped.connect(func(x: float) -> void: note("stepped", x))
	note("upstream", [$Walker.step(), $Walker.step()])


func formats() -> void:
	for name: String in ["plain", "windows", "empty"]:
		var loaded: NoteResource = load("res://notes/%s.rfnote" % name)
		ResourceSaver.save(loaded, "user://copy.rfnote")
		note(name, [loaded.text.c_escape(), FileAccess.get_file_as_string("user://copy.rfnote").c_escape()])
	var kit: Weapon = load("res://armoury.kit")
	DirAccess.remove_absolute("user://spare.kit")
	note("kit", [kit.resource_name, ResourceSaver.save(kit, "user://spare.kit"), ResourceSaver.save(kit, "user://spare.kit")])
	note("backup", ResourceFormat.load_backup("user://spare.kit").power())
