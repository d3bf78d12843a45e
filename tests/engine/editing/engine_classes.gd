@tool
extends "res://hands.gd"
## The editor's own classes are as the running engine has them, and other extensions' are written down.

const DOCK := """(defgodot-script Dock :extends RefCounted :tool true
  (defn use [dock : FileSystemDock] %s))"""


func _drive() -> void:
	var dock := EditorInterface.get_file_system_dock()
	equal(errors_of("(dock.add-spacer true)"), ["`FileSystemDock` has no member `add-spacer`"], "a former parent's method")
	equal(errors_of("(:: dock VBoxContainer)"), ["expected `VBoxContainer`, found `FileSystemDock`"], "a former parent")
	equal(run("[dock.title (is? dock BoxContainer) (is? dock EditorDock)]", "Array", dock), [dock.get("title"), false, true], "the new parent")
	equal(run('(.has-method (:: dock Variant) "add-spacer")', "bool", dock), false, "the former parent's method, by name")


func errors_of(body: String) -> Array:
	var language: ScriptLanguage = range(Engine.get_script_language_count()).map(Engine.get_script_language).filter(func(it): return it is TurmericLanguage)[0]
	return language.call("validate_source", DOCK % body, "res://dock.tur").errors.map(func(it): return it.message.get_slice(";", 0))


func run(body: String, type: String, dock: Object) -> Variant:
	var script := TurmericScript.new()
	script.source_code = DOCK % (": %s %s" % [type, body])
	script.reload()
	return script.new().use(dock)
