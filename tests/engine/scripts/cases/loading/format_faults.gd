extends Case
## No fault in a format or in its file costs what was saved before.

const TALLY := """(defgodot-script Tally :extends ResourceFormat
  (defn _get-extensions [] ["tally"])
  (defn _keeps-backup [] true)
  (defn share [parts : int] : int (/ 12 parts))
  ;; The engine is between this and its caller, which therefore goes on after an error.
  (defn relayed [text : cstr] : cstr (str (.call self "share" (.to-int text))))
  (defn _encode [tally : Resource] : cstr (str tally.resource-name ":" (relayed tally.resource-name)))
  (defn _decode [bytes] : Resource
    (let [text : cstr (decode-text bytes) tally (Resource/new)]
      (when (not (.contains text ":")) (fail "it is cut short") (return nil))
      (set! tally.resource-name (relayed (.get-slice text ":" 0)))
      tally)))"""


class Roster extends ResourceFormat:
	var names := ["Ada"]

	func _get_extensions() -> Array:
		return ["roster"]

	func _encode(roster: Resource) -> String:
		return "leader: " + _name(roster.resource_name)

	func _decode(bytes: PackedByteArray) -> Resource:
		var roster := Resource.new()
		roster.resource_name = _name(decode_text(bytes))
		return roster

	func _name(number: String) -> String:
		return names[number.to_int()]


func run() -> void:
	var formats: Array[ResourceFormat] = [compile(TALLY).new(), Roster.new()]
	for format: ResourceFormat in formats:
		equal(format.register(), OK)
	a_script_error_fails_the_save_or_load()
	# A release build of GDScript does not look for errors.
	if OS.is_debug_build():
		so_does_one_in_gdscript()
	the_backup_outlasts_a_damaged_file()
	a_path_means_what_it_does_to_load()
	for format: ResourceFormat in formats:
		format.unregister()


func a_script_error_fails_the_save_or_load() -> void:
	var path := write("kept.tally", "3:4")
	equal([save("0", path), FileAccess.get_file_as_string(path)], [ERR_INVALID_DATA, "3:4"])
	expect_error("by zero", ".tur:4")
	expect_error("kept.tally': a script failed at res://<unsaved>.tur:4")
	equal([save("6", path), FileAccess.get_file_as_string(path)], [OK, "6:2"])

	check(load(write("none.tally", "0:0")) == null)
	expect_error("by zero", ".tur:4")
	expect_failed_load("none.tally': a script failed at")


func so_does_one_in_gdscript() -> void:
	var path := write("kept.roster", "0")
	var saver := Thread.new()
	saver.start(save.bind("5", path))
	equal([saver.wait_to_finish(), FileAccess.get_file_as_string(path)], [ERR_INVALID_DATA, "0"])
	expect_error("kept.roster': a script failed at res://cases/loading/format_faults.gd:33")
	expect_error("index '5'")
	equal(load(path).resource_name, "Ada")

	check(load(write("far.roster", "8")) == null)
	expect_failed_load("far.roster': a script failed at")
	expect_error("index '8'")


func the_backup_outlasts_a_damaged_file() -> void:
	var path := write("slot.tally", "1:12")
	save("2", path)
	for damage: Variant in ["", "2", PackedByteArray([0xff, 0x3a])]:
		write("slot.tally", damage)
		equal([save("3", path), FileAccess.get_file_as_string(path + ".bak")], [OK, "1:12"])
	equal([save("4", path), FileAccess.get_file_as_string(path + ".bak")], [OK, "3:4"])

	# Nobody asked for the load that tells, so its faults are not printed.
	write("slot.tally", "0:0")
	equal([save("2", path), FileAccess.get_file_as_string(path + ".bak")], [OK, "3:4"])

	equal(FileAccess.get_file_as_string(path + ".unread"), "0:0")


func a_path_means_what_it_does_to_load() -> void:
	var folder := write("inner/place.tally", "1:12").get_base_dir()
	var before := "1:12"
	var parts := 1
	for ending: String in ["\\place.tally", "\\..\\inner\\place.tally", "/absent/../place.tally"]:
		parts += 1
		equal(save(str(parts), folder + ending), OK)
		equal(FileAccess.get_file_as_string(folder + "/place.tally.bak"), before)
		before = "%d:%d" % [parts, 12 / parts]
		equal(FileAccess.get_file_as_string(folder + "/place.tally"), before)
		check(ResourceFormat.load_backup(folder + ending) != null, "the backup is found")
	equal(DirAccess.get_files_at(folder), PackedStringArray(["place.tally", "place.tally.bak"]))


func save(text: String, path: String) -> Error:
	var resource := Resource.new()
	resource.resource_name = text
	return ResourceSaver.save(resource, path)


func expect_failed_load(cause: String) -> void:
	expect_error(cause)
	while engine_log.take_error("loading resource", ""):
		pass
