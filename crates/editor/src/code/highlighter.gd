@tool
extends EditorSyntaxHighlighter
## The editor makes a highlighter for each tab by copying this one's script. Godot 4.4 has no way
## to copy a native one, so this stands in front of the painter in `highlighter.rs`.

var _painter: RefCounted


func _get_name() -> String:
	return "Turmeric"


func _get_supported_languages() -> PackedStringArray:
	return [_get_name()]


func _update_cache() -> void:
	var make_painter: Callable = get_script().get_meta(&"make_painter")
	_painter = make_painter.call(get_text_edit())


func _get_line_syntax_highlighting(line: int) -> Dictionary:
	return _painter.call(&"paint", get_text_edit(), line)
