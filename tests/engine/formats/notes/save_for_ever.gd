extends MainLoop
## Saves two notes in turn until it is killed.


func _initialize():
	var notes := [NoteResource.new(), NoteResource.new()]
	notes[0].text = "a".repeat(60000)
	notes[1].text = "b".repeat(50000)
	ResourceSaver.save(notes[0], "res://saved/note.rfnote")
	print("SAVING")
	for turn in 100000:
		ResourceSaver.save(notes[turn % 2], "res://saved/note.rfnote")
