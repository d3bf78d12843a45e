extends Logger
## Records what the engine prints, from any thread, so that cases can check it.

var _lock := Mutex.new()
var _errors: Array[Dictionary] = []
var _lines := PackedStringArray()


func _log_error(
	function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	_error_type: int,
	backtraces: Array[ScriptBacktrace],
) -> void:
	var stack := PackedStringArray()
	for backtrace: ScriptBacktrace in backtraces:
		for frame: int in backtrace.get_frame_count():
			stack.append("%s:%d" % [backtrace.get_frame_file(frame).get_file(), backtrace.get_frame_line(frame)])
	var message := ("%s %s" % [code, rationale]).strip_edges()
	_lock.lock()
	_errors.append({place = "%s:%d" % [file, line], function = function, message = message, stack = stack})
	_lock.unlock()


func _log_message(message: String, is_error: bool) -> void:
	if not is_error:
		_lock.lock()
		_lines.append_array(message.trim_suffix("\n").split("\n"))
		_lock.unlock()


## Removes and gives the first error whose message contains `text` and whose place ends with `place`.
func take_error(text: String, place: String) -> Dictionary:
	_lock.lock()
	var index := _errors.find_custom(
		func(error: Dictionary) -> bool: return error.message.containsn(text) and error.place.ends_with(place)
	)
	var found: Dictionary = _errors.pop_at(index) if index >= 0 else {}
	_lock.unlock()
	return found


func take_errors() -> Array[Dictionary]:
	_lock.lock()
	var errors := _errors
	_errors = []
	_lock.unlock()
	return errors


func take_lines() -> PackedStringArray:
	_lock.lock()
	var lines := _lines
	_lines = PackedStringArray()
	_lock.unlock()
	return lines


func clear() -> void:
	take_errors()
	take_lines()
