class_name Case
extends Node
## The base of every engine test. A case overrides `run`, which may await.
##
## It fails if a check does, or if the engine reports an error or warning that `expect_error` did
## not claim. Its children are freed when it ends.

const Log := preload("log.gd")

var engine_log: Log
var faults := PackedStringArray()
var checks := 0


func run() -> void:
	pass


func check(condition: bool, what := "the condition is false") -> void:
	checks += 1
	if not condition:
		var callers := get_stack().filter(func(frame: Dictionary) -> bool: return "/support/" not in frame.source)
		faults.append(what if callers.is_empty() else "%s:%d: %s" % [callers[0].source, callers[0].line, what])


## Checks that two values have the same type and are equal.
func equal(actual: Variant, expected: Variant) -> void:
	var same: bool = typeof(actual) == typeof(expected) and actual == expected
	check(same, "" if same else "got %s, expected %s" % [_describe(actual), _describe(expected)])


## Checks the lines printed since the case began, or since the last such check.
func expect_output(lines: Array) -> void:
	equal(Array(engine_log.take_lines()), lines)


## Claims one reported error that mentions `text`, at a place such as "player.tur:12" if one is given.
func expect_error(text: String, place := "") -> Dictionary:
	var error := engine_log.take_error(text, place)
	check(not error.is_empty(), "no error that mentions '%s' was reported at '%s'" % [text, place])
	return error


## The path of a file in the case's own folder.
func beside(file: String) -> String:
	return (get_script() as Script).resource_path.get_base_dir().path_join(file)


## Makes an object of a script in the case's folder. A node becomes a child of the case.
func spawn(file: String) -> Variant:
	return adopt(load(beside(file)).new())


## Compiles a script that has no file.
func compile(source: String) -> TurmericScript:
	var script := TurmericScript.new()
	script.source_code = source
	equal(script.reload(), OK)
	return script


## Checks that a source does not compile, for a reason that mentions `text`, at a line.
func refuse(source: String, text: String, line: int) -> void:
	var errors: Array = turmeric().validate_source(source, beside("refused.tur")).errors
	check(errors.size() == 1 and text in errors[0].message and errors[0].line == line, str(errors))


func turmeric() -> TurmericLanguage:
	var languages := range(Engine.get_script_language_count()).map(Engine.get_script_language)
	return languages.filter(func(language): return language is TurmericLanguage)[0]


func adopt(object: Variant) -> Variant:
	if object is Node:
		add_child(object)
	return object


## Writes a scratch file, as text or bytes, and gives its path.
func write(file: String, content: Variant) -> String:
	var path := "user://scratch/%s/%s" % [(get_script() as Script).resource_path.md5_text(), file]
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	FileAccess.open(path, FileAccess.WRITE).store_buffer(content.to_utf8_buffer() if content is String else content)
	return path


func frames(count := 1) -> void:
	for _frame: int in count:
		await get_tree().process_frame


func object_count() -> int:
	return int(Performance.get_monitor(Performance.OBJECT_COUNT))


func _describe(value: Variant) -> String:
	return "%s (%s)" % [str(value), type_string(typeof(value))]
