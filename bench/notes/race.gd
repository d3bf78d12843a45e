extends SceneTree
## Loads the same 1,000 notes through the note addon and through a plain GDScript loader, in turn.
##
## Prints the best time of each in microseconds. The plain loader checks only the header.

const NOTES: int = 1000
const ROUNDS: int = 15
const HEADER: String = "RFNOTE1\n"
const LINE: String = "The key is under the third stone. Ключ под третьим камнем.\n"


class PlainNote:
	extends Resource
	@export var text: String = ""


class PlainLoader:
	extends ResourceFormatLoader

	func _get_recognized_extensions() -> PackedStringArray:
		return ["rfnote"]

	func _handles_type(type: StringName) -> bool:
		return type == &"Resource"

	func _load(path: String, _original_path: String, _sub_threads: bool, _cache_mode: int) -> Variant:
		var file: FileAccess = FileAccess.open(path, FileAccess.READ)
		if file == null:
			return FileAccess.get_open_error()
		var content: String = file.get_as_text()
		if not content.begins_with(HEADER):
			return ERR_FILE_CORRUPT
		var note: PlainNote = PlainNote.new()
		note.text = content.substr(HEADER.length())
		return note


func _initialize() -> void:
	for folder: String in ["user://", "res://"]:
		_race(folder)
	quit()


func _race(folder: String) -> void:
	var paths: PackedStringArray = []
	var characters: int = 0
	for index: int in NOTES:
		var text: String = LINE.repeat(1 + index % 40)
		paths.append("%s%d.rfnote" % [folder, index])
		FileAccess.open(paths[index], FileAccess.WRITE).store_string(HEADER + text)
		characters += text.length()

	var addon: Array[int] = []
	var plain: Array[int] = []
	for _round: int in ROUNDS:
		addon.append(_time(NoteLoader.new(), paths, characters))
		plain.append(_time(PlainLoader.new(), paths, characters))
	print("addon %s %d\nplain %s %d" % [folder, addon.min(), folder, plain.min()])


func _time(loader: ResourceFormatLoader, paths: PackedStringArray, characters: int) -> int:
	ResourceLoader.add_resource_format_loader(loader)
	var notes: Array[Resource] = []
	var start: int = Time.get_ticks_usec()
	for path: String in paths:
		notes.append(ResourceLoader.load(path))
	var elapsed: int = Time.get_ticks_usec() - start
	ResourceLoader.remove_resource_format_loader(loader)

	for note: Resource in notes:
		characters -= note.text.length()
	if characters != 0:
		push_error("The notes did not load whole.")
	return elapsed
