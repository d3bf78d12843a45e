## A scripted format is made again when its code changes, and at no other time.
@tool
extends "res://addons/driver/editor_driver.gd"

const FORMAT := "res://counted_format.gd"


func _drive() -> void:
	await until(_takes.bind("first"), "the format is in force")
	await settle()
	var made: int = Engine.get_meta(&"formats_made")
	await settle()
	check(_takes("first"), "the format stays in force")
	check(Engine.get_meta(&"formats_made") == made, "frames and loader queries make no format")

	var script: Script = load(FORMAT)
	script.source_code = script.source_code.replace("first", "second")
	ResourceSaver.save(script)
	await until(_takes.bind("second"), "a saved change is followed")

	# The editor reloads an open script when a person agrees to, which may be long after the scan.
	EditorInterface.edit_script(script)
	await settle()
	script.source_code = script.source_code.replace("second", "third")
	script.reload(true)
	await until(_takes.bind("third"), "the reload of an open script is followed")


func _takes(extension: String) -> bool:
	return extension in ResourceLoader.get_recognized_extensions_for_type("")
