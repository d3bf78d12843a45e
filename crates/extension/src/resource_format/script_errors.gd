@tool
extends Logger
## Passes on each script error, on the thread that it happens on.

var _hear: Callable


func _init(hear: Callable) -> void:
	_hear = hear


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	_rationale: String,
	_editor_notify: bool,
	error_type: int,
	_backtraces: Array[ScriptBacktrace],
) -> void:
	if error_type == ERROR_TYPE_SCRIPT:
		var _nothing: Variant = _hear.call(code, file, line)
