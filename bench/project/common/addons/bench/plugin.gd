## With the argument `start`, prints the processor time that the editor takes to start. With
## `validate` too, then types in a unit and prints the median time of the editor's validation.
@tool
extends EditorPlugin

const Clock := preload("res://clock.gd")
const ROUNDS := 9

## The editor is at rest once it works for less than a third of this long.
const REST_MILLISECONDS := 300.0


func _enter_tree() -> void:
	if "start" in OS.get_cmdline_user_args():
		EditorInterface.get_resource_filesystem().sources_changed.connect(_run.unbind(1), CONNECT_ONE_SHOT)


func _run() -> void:
	await _rest()
	prints("start", Clock.of_process())
	if "validate" in OS.get_cmdline_user_args():
		await _time_validation()
	get_tree().quit()


## Waits for the scan, and for the work that the editor defers or gives to other threads.
func _rest() -> void:
	var is_busy := true
	while is_busy:
		var clock := Clock.new()
		await get_tree().create_timer(REST_MILLISECONDS / 1000.0).timeout
		await get_tree().process_frame
		is_busy = clock.milliseconds() > REST_MILLISECONDS / 3.0
		is_busy = is_busy or EditorInterface.get_resource_filesystem().is_scanning()


func _time_validation() -> void:
	EditorInterface.edit_script(load("res://units/0/unit_5." + ProjectSettings.get_setting("bench/extension")))
	await _rest()
	var code: CodeEdit = EditorInterface.get_script_editor().get_current_editor().get_base_editor()
	var original := code.text
	var line := original.left(original.find(" 1000")).count("\n")
	var times: Array[float] = []
	for turn in ROUNDS:
		times.append(_validate(code, original.replace(" 1000", " %d" % turn)))
		if code.get_line_background_color(line).a > 0.0:
			push_error("a sound edit is marked as a mistake")
	_validate(code, original.replace(" 1000", " misspelt"))
	if code.get_line_background_color(line).a == 0.0:
		push_error("a mistake is not marked")
	_validate(code, original)
	code.tag_saved_version()
	times.sort()
	prints("validate", times[ROUNDS / 2])


## Does what the script editor does when a person pauses in typing, and gives the time.
func _validate(code: CodeEdit, text: String) -> float:
	code.text = text
	var clock := Clock.new()
	code.get_parent().emit_signal(&"validate_script")
	return clock.milliseconds()
