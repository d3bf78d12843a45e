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
	await hand_edits_that_do_not_load_are_kept()
	ProjectSettings.set_setting("autoload/Game", "*res://game.gd")
	ProjectSettings.save()


func hand_edits_that_do_not_load_are_kept():
	var held = load("res://notes/4.rfnote")
	put(held.resource_path, "RFNOTE 1\nan hour's work")
	ResourceLoader.load(held.resource_path, "", ResourceLoader.CACHE_MODE_REPLACE)
	await edit_and_save(held.resource_path, "text", "stale")
	check(text_of("res://notes/4.rfnote").ends_with("work"), "a file that failed to load is not saved over")
	check(ResourceSaver.save(held, "res://notes/apart.rfnote") == OK, "its resource can be saved elsewhere")

	put(held.resource_path, "RFNOTE1\nan hour's work")
	check(ResourceSaver.save(held) == ERR_FILE_CORRUPT, "nor is the mended file, until it has been loaded")
	ResourceLoader.load(held.resource_path, "", ResourceLoader.CACHE_MODE_REPLACE)
	await edit_and_save(held.resource_path, "text", held.text + ", and more")
	check(text_of("res://notes/4.rfnote") == "RFNOTE1\nan hour's work, and more", "then it is")

	put("res://notes/5.rfnote", "beyond repair")
	load("res://notes/5.rfnote")
	check(ResourceSaver.save(NoteResource.new(), "res://notes/5.rfnote") == OK, "a new resource replaces such a file")
