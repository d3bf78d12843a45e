## Loads every unit and plays it once. With the argument `reload`, then edits scripts and reloads
## them. Prints a line for each figure; times are milliseconds of processor time.
extends Node

const Clock := preload("res://clock.gd")
const ROUNDS := 5

## Unit 0 asks this one for its reward. It is the base of a chain, and reads `bounty`.
const ALLY := 4

var _extension: String = ProjectSettings.get_setting("bench/extension")
var _units: Array[Script] = []


func _ready() -> void:
	var clock: Clock = get_node("/root/Start").clock
	for index: int in ProjectSettings.get_setting("bench/units"):
		_units.append(load("res://units/%d/unit_%d.%s" % [index / 50, index, _extension]))
	# Playing counts too, so that no work can be put off until the first call.
	var checksum := _checksum()
	prints("load", clock.milliseconds())
	prints("checksum", checksum)
	if "reload" in OS.get_cmdline_user_args():
		await _reload_method()
		await _reload_function()
		await _reload_interface()
	get_tree().quit()


func _checksum() -> int:
	var checksum := 0
	for index in _units.size():
		checksum = (checksum * 31 + _ask(index, &"play")) % 1_000_000_007
	return checksum


## Calls a method of a new unit.
func _ask(index: int, method: StringName, arguments: Array = []) -> int:
	var unit: Node = _units[index].call(&"new")
	var answer: int = unit.callv(method, arguments)
	unit.free()
	return answer


func _reload_method() -> void:
	var edit := func(text: String, turn: int) -> String:
		return text.replace(" 1000", " %d" % (1000 + turn))
	await _time_reloads("method", _units[ALLY], edit, _ask.bind(0, &"ask_ally"))


func _reload_function() -> void:
	var edit := func(text: String, turn: int) -> String:
		return text.replace(" 1) 0)", " 1) %d)" % turn).replace(" 1) + 0", " 1) + %d" % turn)
	var last := _units.size() - 1
	await _time_reloads("function", _rules(), edit, _ask.bind(last, "take_hit_%d" % last, [12]))


## Gives `bounty` one more parameter each time. They have defaults, so its callers stay valid.
func _reload_interface() -> void:
	var edit := func(text: String, turn: int) -> String:
		for added in turn:
			text = text.replace("bounty [level : int", "bounty [level : int (tip%d : int 1)" % added)
			text = text.replace("(* level 5)", "(+ (* level 5) tip%d)" % added)
			text = text.replace("bounty(level: int", "bounty(level: int, tip%d: int = 1" % added)
			text = text.replace("level * 5", "level * 5 + tip%d" % added)
		return text
	await _time_reloads("interface", _rules(), edit, _ask.bind(0, &"ask_ally"))


func _rules() -> Script:
	return load("res://shared/rules." + _extension)


## Times each edit from the reload until another script has run the new code, which must add the
## number of the turn to what `probe` gives. Prints the median, and a checksum of the whole game.
func _time_reloads(figure: String, script: Script, edit: Callable, probe: Callable) -> void:
	var original := script.source_code
	var before: int = probe.call()
	var times: Array[float] = []
	for turn in range(1, ROUNDS + 1):
		_save(script, edit.call(original, turn))
		var clock := Clock.new()
		var outcome := script.reload(true)
		var answer: int = probe.call()
		times.append(clock.milliseconds())
		if outcome != OK or answer != before + turn:
			push_error("%s: edit %d gave %d, not %d" % [figure, turn, answer, before + turn])
		await get_tree().process_frame
	times.sort()
	prints(figure, times[ROUNDS / 2])
	prints("checksum", _checksum())
	_save(script, original)
	script.reload(true)


func _save(script: Script, text: String) -> void:
	FileAccess.open(script.resource_path, FileAccess.WRITE).store_string(text)
	script.source_code = text
