extends Label
## Registers the note format by hand, saves a note and loads it again.

const PATH: String = "user://example.rfnote"

var _loader: NoteLoader = NoteLoader.new()
var _saver: NoteSaver = NoteSaver.new()


func _ready() -> void:
	ResourceLoader.add_resource_format_loader(_loader)
	ResourceSaver.add_resource_format_saver(_saver)

	text = _round_trip("Hello / Привет 😀")
	print(text)
	if DisplayServer.get_name() == "headless":
		get_tree().quit()


func _exit_tree() -> void:
	ResourceLoader.remove_resource_format_loader(_loader)
	ResourceSaver.remove_resource_format_saver(_saver)


func _round_trip(words: String) -> String:
	var note: NoteResource = NoteResource.new()
	note.text = words
	var error: Error = ResourceSaver.save(note, PATH)
	if error != OK:
		return "The note was not saved: %s" % error_string(error)
	var loaded: NoteResource = ResourceLoader.load(PATH, "", ResourceLoader.CACHE_MODE_IGNORE)
	return loaded.text if loaded else "The note did not load."
