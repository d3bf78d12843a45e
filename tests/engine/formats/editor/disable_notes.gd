@tool
extends "res://dock.gd"


func _drive():
	check(listing("res://notes/9.rfnote") == "NoteResource", "the plugin stays enabled")
	var held = load("res://notes/8.rfnote")
	EditorInterface.set_plugin_enabled("rfnote", false)
	check(not ResourceLoader.exists("res://notes/9.rfnote"), "the loader is gone")
	check(ResourceSaver.save(held, "res://notes/8.rfnote") == ERR_FILE_UNRECOGNIZED, "the saver is gone")
	check(held.text == "8", "a loaded note lives on")
	await until(func(): return listing("res://notes/9.rfnote") == "", "the dock drops notes")
	await settle()
	check(FileAccess.file_exists("res://notes/9.rfnote.uid"), "UIDs are kept")
