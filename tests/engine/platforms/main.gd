extends Node
## Does the job that the command line names.


func _ready() -> void:
	await get_tree().process_frame
	await call(OS.get_cmdline_user_args()[0])


## Counts visits in a save file and in a note, and goes on running as a page does.
func visit() -> void:
	var visits: int = Diary.new().visit("user://visits.diary")
	var note: NoteResource = load("user://marks.rfnote") if FileAccess.file_exists("user://marks.rfnote") else NoteResource.new()
	note.text += "x"
	ResourceSaver.save(note, "user://marks.rfnote")
	await get_tree().create_timer(1.0).timeout
	print("visit %d %s" % [visits, note.text])


func trimmed() -> void:
	print("has 3D: ", ClassDB.class_exists("Node3D"))
	var mixed: Node = load("res://mixed.tur").new()
	print("flat: ", mixed.flat())
	print("deep: ", mixed.deep())
	print("flat again: ", mixed.flat())
	mixed.free()
	var statue: Variant = load("res://statue.tur").call("new")
	print("statue: ", statue != null)
	if statue:
		statue.free()
	get_tree().quit()


## One file by each of the ways to spell its path.
func paths() -> void:
	var folder := "user://" + "a long name with spaces and ä/".repeat(10)
	var path := folder + "Slot.diary"
	var spellings := [path, ProjectSettings.globalize_path(path)]
	if OS.get_name() == "Windows":
		var whole: String = spellings[1]
		spellings += [whole.replace("/", "\\"), whole[0].to_lower() + whole.substr(1), folder + "SLOT.DIARY"]
	var counts := spellings.map(Diary.new().visit)
	print("one file: ", counts == range(1, spellings.size() + 1), " ", counts)
	get_tree().quit()
