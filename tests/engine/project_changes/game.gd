## Changes the project under a running game. The compiler must see each change at once.
extends SceneTree


class ThingLoader extends ResourceFormatLoader:
	var made: StringName

	func _get_recognized_extensions() -> PackedStringArray:
		return ["thing"]

	func _handles_type(type: StringName) -> bool:
		return type == made


func _initialize() -> void:
	_classes()
	_autoloads()
	_resources()
	_loaders()
	print("ALL CHECKED")
	quit()


## Each pack lists two classes, so neither the count nor the first of them tells the lists apart.
func _classes() -> void:
	var text := "(defn f [door : Door] : bool door.monitoring)"
	_expect(text, false)
	for base: String in ["Area2D", "Node", "Area3D"]:
		var entries: Array[Dictionary] = [_entry("Anchor", "Node"), _entry("Door", base)]
		var list := ConfigFile.new()
		list.set_value("", "list", entries)
		list.save("user://classes.cfg")
		var pack := PCKPacker.new()
		pack.pck_start("user://%s.pck" % base)
		pack.add_file("res://.godot/global_script_class_cache.cfg", "user://classes.cfg")
		pack.flush()
		ProjectSettings.load_resource_pack("user://%s.pck" % base)
		_expect("(defn f [door : Door] : %s door)" % base, true)


func _entry(name: StringName, base: StringName) -> Dictionary:
	var path := "res://%s.gd" % name
	return {
		"class": name, "base": base, "language": &"GDScript", "path": path,
		"icon": "", "is_abstract": false, "is_tool": false,
	}


func _autoloads() -> void:
	var text := "(defn f [] : int Score.points)"
	_expect(text, false)
	_write("res://score.tur", "(defgodot-script Tally :extends Node :fields ((points : int)))")
	ProjectSettings.set_setting("autoload/Score", "*res://score.tur")
	_expect(text, true)
	ProjectSettings.set_setting("autoload/Score", "res://score.tur")
	_expect(text, false)


func _resources() -> void:
	var text := "(defn f [] : float (.max-value (preload \"res://shape.tres\")))"
	_expect(text, false)
	_write("res://shape.tres", "\ufeff[gd_resource type=\"Curve\" format=3]\r\n[resource]\r\n")
	_expect(text, true)
	_write("res://shape.tres", "[gd_resource type=\"Gradient\" format=3]\n[resource]\n")
	_expect(text, false)


func _loaders() -> void:
	_write("res://a.thing", "")
	for made: StringName in [&"Curve", &"Gradient", &"Curve"]:
		var loader := ThingLoader.new()
		loader.made = made
		ResourceLoader.add_resource_format_loader(loader)
		_expect("(defn f [] : float (.max-value (preload \"res://a.thing\")))", made == &"Curve")
		ResourceLoader.remove_resource_format_loader(loader)


func _write(path: String, text: String) -> void:
	FileAccess.open(ProjectSettings.globalize_path(path), FileAccess.WRITE).store_string(text)


func _expect(text: String, is_valid: bool) -> void:
	for index in Engine.get_script_language_count():
		var language := Engine.get_script_language(index)
		if language.is_class("TurmericLanguage"):
			var outcome: Dictionary = language.call(&"validate_source", text, "res://typed.tur")
			if outcome.valid != is_valid:
				push_error("%s gave %s" % [text, outcome])
