@tool
extends "res://dock.gd"


func _drive():
	check(listing("res://notes/0.rfnote") == "", "notes are unknown until the plugin is enabled")
	EditorInterface.set_plugin_enabled("rfnote", true)
	await until(func(): return listing("res://notes/199.rfnote") == "NoteResource", "the dock lists notes")
	await settle()

	await edit_and_save("res://notes/0.rfnote", "text", "Привет")
	check(text_of("res://notes/0.rfnote") == "RFNOTE1\nПривет", "the inspector's edit is saved")

	var uid = text_of("res://notes/1.rfnote.uid").strip_edges()
	await send("res://notes/1.rfnote", "res://moved/")
	check(ResourceUID.get_id_path(ResourceUID.text_to_id(uid)) == "res://moved/1.rfnote", "the UID follows a move")
	put("res://game.gd", text_of("res://game.gd").replace("MOVED", uid))

	await send("res://notes/2.rfnote", "res://moved/", "copy_pressed")
	check(text_of("res://moved/2.rfnote") == "RFNOTE1\n2", "a note can be duplicated")
	# The editor tells a changed folder by its time, in whole seconds.
	await get_tree().create_timer(1.1).timeout
	for ending in ["", ".uid"]:
		DirAccess.copy_absolute("res://notes/3.rfnote" + ending, "res://moved/3.rfnote" + ending)
	files.scan_sources()
	await settle()
	for name in ["2", "3"]:
		var uids := ["notes", "moved"].map(func(folder): return text_of("res://%s/%s.rfnote.uid" % [folder, name]))
		check(uids[0] != uids[1] and uids[1].begins_with("uid://"), "copy %s has a UID of its own" % name)
	ProjectSettings.set_setting("autoload/Game", "*res://game.gd")
	ProjectSettings.save()
