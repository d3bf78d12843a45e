extends Node
## Runs the cases named on the command line, such as `-- calls/arguments`, one after another.
##
## Each case's output lies between `@@ begin NAME` and `@@ pass NAME` or `@@ fail NAME`.

const Log := preload("log.gd")
const TIME_LIMIT_MSEC := 60_000

var _log := Log.new()
var _running := false


func _ready() -> void:
	OS.add_logger(_log)
	await get_tree().process_frame
	for case_name: String in OS.get_cmdline_user_args():
		print("@@ begin ", case_name)
		_log.clear()
		var faults: PackedStringArray = await _run(case_name)
		for error: Dictionary in _log.take_errors():
			faults.append("unexpected error at %s: %s" % [error.place, error.message])
		for fault: String in faults:
			print("fault: ", fault)
		print("@@ pass " if faults.is_empty() else "@@ fail ", case_name)
	OS.remove_logger(_log)
	print("@@ done")
	get_tree().quit()


func _run(case_name: String) -> PackedStringArray:
	var source := load("res://cases/%s.gd" % case_name) as GDScript
	if source == null or not source.can_instantiate():
		return ["the case does not load"]
	var case: Case = source.new()
	case.engine_log = _log
	add_child(case)

	var deadline := Time.get_ticks_msec() + TIME_LIMIT_MSEC
	_start(case)
	while _running and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	var faults := case.faults
	if _running:
		faults.append("the case did not finish")
	if case.checks == 0:
		faults.append("the case checked nothing")
	case.queue_free()
	await get_tree().process_frame
	await get_tree().process_frame
	return faults


func _start(case: Case) -> void:
	_running = true
	@warning_ignore("redundant_await")
	await case.run()
	_running = false
