## Times what the script editor asks for while a person types in a long script, against GDScript's
## compile of one as long. Prints each side's best time in microseconds.
extends SceneTree

const Sources := preload("res://sources.gd")
const LINES := 2000
const ROUNDS := 15
const CARET := "\uffff"
const PATH := "res://long.tur"


func _init() -> void:
	var language: Object
	for index in Engine.get_script_language_count():
		if Engine.get_script_language(index).is_class("TurmericLanguage"):
			language = Engine.get_script_language(index)
	var best: Dictionary[String, int] = {}
	for version in ROUNDS:
		var other := Sources.text("gd", LINES, version)
		var text := Sources.text("tur", LINES, version)
		var name_typed := text.replace("(* delta 100)", "(* delta (sqrt to%s))" % CARET)
		var member_typed := text.replace("(* delta 100)", "(* delta (sqrt position.%s))" % CARET)
		var sides: Dictionary[String, Callable] = {
			"gdscript": func() -> bool: return Sources.compiled("gd", other).can_instantiate(),
			"validate": func() -> bool: return language.call(&"validate_source", text, PATH).valid,
			"name": func() -> bool: return _offers(language, name_typed, "total"),
			"member": func() -> bool: return _offers(language, member_typed, "length"),
		}
		for side in sides:
			var start := Time.get_ticks_usec()
			var is_right: bool = sides[side].call()
			var time := Time.get_ticks_usec() - start
			best[side] = mini(time, best.get(side, time))
			if not is_right:
				push_error("%s gave the wrong answer" % side)
	for side in best:
		print(side, " ", best[side])
	quit()


func _offers(language: Object, text: String, name: String) -> bool:
	var options: Array = language.call(&"complete_code_for_test", text, PATH).options
	return options.any(func(option: Dictionary) -> bool: return option.display == name)
