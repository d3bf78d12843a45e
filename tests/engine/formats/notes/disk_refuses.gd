extends "res://suite.gd"
## Runs under a file size limit of a few kilobytes.


func test_a_refused_write_keeps_the_old_file():
	var note := NoteResource.new()
	for size in [5000, 60000]:
		note.text = "a".repeat(size)
		same(ResourceSaver.save(note, "res://saved/note.rfnote"), ERR_FILE_CANT_WRITE)
		same(ResourceSaver.save(note, "res://saved/new.rfnote"), ERR_FILE_CANT_WRITE)
	same(text_of("res://saved/note.rfnote"), "RFNOTE1\nold")
	var script := TurmericScript.new()
	script.source_code = ";; " + "a".repeat(5000)
	same(ResourceSaver.save(script, "res://saved/script.tur"), ERR_FILE_CANT_WRITE)
	same(text_of("res://saved/script.tur"), ";; old")
	same(names_in("res://saved"), ["note.rfnote", "script.tur"])
