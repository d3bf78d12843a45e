extends "res://suite.gd"

var loader := NoteLoader.new()
var saver := NoteSaver.new()


func note(text):
	var made := NoteResource.new()
	made.text = text
	return made


func register():
	ResourceLoader.add_resource_format_loader(loader)
	ResourceSaver.add_resource_format_saver(saver)


func unregister():
	ResourceLoader.remove_resource_format_loader(loader)
	ResourceSaver.remove_resource_format_saver(saver)


func test_nothing_is_registered_until_asked():
	same(ResourceSaver.save(note("a"), "user://early.rfnote"), ERR_FILE_UNRECOGNIZED)
	same(ResourceLoader.exists(put("user://early.rfnote", "RFNOTE1\na")), false)
	register()
	same(fetch("user://early.rfnote").text, "a")


func test_text_is_kept_exactly():
	var mark := String.chr(0xFEFF)
	for text in ["", "Hello / Привет 😀", "a\r\nb\rc\n\n", "\r\n", " RFNOTE1\n", mark + "marked"]:
		same(ResourceSaver.save(note(text), "user://exact.rfnote"), OK)
		same(FileAccess.get_file_as_bytes("user://exact.rfnote"), ("RFNOTE1\n" + text).to_utf8_buffer())
		same(fetch("user://exact.rfnote").text, text)


func test_files_as_other_programs_save_them():
	var bom := PackedByteArray([0xEF, 0xBB, 0xBF])
	same(fetch(put("user://bom.rfnote", bom + "RFNOTE1\né".to_utf8_buffer())).text, "é")
	same(fetch(put("user://LOUD.RfNote", "RFNOTE1\nloud")).text, "loud")
	same(ResourceSaver.save(note("louder"), "user://LOUD.RFNOTE"), OK)
	var converted = fetch(put("user://crlf.rfnote", bom + "RFNOTE1\r\na\r\nb\rc\r\n".to_utf8_buffer()))
	same(converted.text, "a\nb\rc\n")
	ResourceSaver.save(converted, "user://crlf.rfnote")
	same(FileAccess.get_file_as_bytes("user://crlf.rfnote"), "RFNOTE1\na\nb\rc\n".to_utf8_buffer())


func test_the_size_limit_counts_bytes():
	var fullest := "é".repeat((65536 - 8) / 2)
	same(ResourceSaver.save(note(fullest), "user://full.rfnote"), OK)
	same(FileAccess.get_file_as_bytes("user://full.rfnote").size(), 65536)
	same(ResourceSaver.save(note(fullest + "a"), "user://full.rfnote"), ERR_INVALID_PARAMETER)
	same(fetch("user://full.rfnote").text, fullest)
	same(fetch(put("user://over.rfnote", "RFNOTE1\n" + fullest + "a")), null)


func test_the_size_is_checked_before_reading():
	FileAccess.open("user://vast.rfnote", FileAccess.WRITE).resize(1 << 30)
	var peak := OS.get_static_memory_peak_usage()
	same(fetch("user://vast.rfnote"), null)
	same(OS.get_static_memory_peak_usage() - peak < 1 << 20, true)
	DirAccess.remove_absolute("user://vast.rfnote")


func test_damaged_files_do_not_load():
	var header := "RFNOTE1\nfine\n".to_utf8_buffer()
	same(fetch("user://missing.rfnote"), null)
	same(fetch("res://missing.rfnote"), null)
	same(fetch(put("res://over.rfnote", "RFNOTE1\n" + "a".repeat(65529))), null)
	same(fetch(put("user://empty.rfnote", "")), null)
	same(fetch(put("user://cut.rfnote", "RFNOTE1")), null)
	same(fetch(put("user://version.rfnote", "RFNOTE2\na")), null)
	same(fetch(put("user://latin.rfnote", header + PackedByteArray([0xE9, 0x20]))), null)
	same(fetch(put("user://surrogate.rfnote", header + PackedByteArray([0xED, 0xA0, 0x80]))), null)
	same(fetch(put("user://nul.rfnote", header + PackedByteArray([0, 0x61]))), null)


## A zip whose entry claims more bytes than it has.
func test_a_short_read_is_noticed():
	var packer := ZIPPacker.new()
	packer.open("user://short.zip")
	packer.start_file("short.rfnote")
	packer.write_file("RFNOTE1\nshort".to_utf8_buffer())
	packer.close_file()
	packer.close()
	var zip := FileAccess.get_file_as_bytes("user://short.zip")
	zip.encode_u32(22, 100)
	zip.encode_u32(zip.decode_u32(zip.size() - 6) + 24, 100)
	same(ProjectSettings.load_resource_pack(put("user://short.zip", zip)), true)
	same(fetch("res://short.rfnote"), null)


func test_refused_saves_change_nothing():
	var path = put("user://refused/kept.rfnote", "RFNOTE1\nkept")
	same(ResourceSaver.save(note("a"), path, 128), ERR_UNAVAILABLE)
	same(ResourceSaver.save(note("a&#xD800;".xml_unescape()), path), ERR_INVALID_DATA)
	same(ResourceSaver.save(Resource.new(), path), ERR_FILE_UNRECOGNIZED)
	same(ResourceSaver.save(note("a"), "user://refused/nowhere/a.rfnote"), ERR_CANT_OPEN)
	DirAccess.make_dir_absolute("user://refused/folder.rfnote")
	same(ResourceSaver.save(note("a"), "user://refused/folder.rfnote"), ERR_CANT_OPEN)
	same(text_of(path), "RFNOTE1\nkept")
	same(names_in("user://refused"), ["kept.rfnote"])


func test_links_and_permissions_are_kept():
	if OS.get_name() == "Windows":
		return
	var real = ProjectSettings.globalize_path(put("user://linked/real.rfnote", "RFNOTE1\nold"))
	var private := FileAccess.UNIX_READ_OWNER | FileAccess.UNIX_WRITE_OWNER
	var folder := DirAccess.open("user://linked")
	same([FileAccess.set_unix_permissions(real, private), folder.create_link(real, "user://linked/link.rfnote")], [OK, OK])
	same(ResourceSaver.save(note("new"), "user://linked/link.rfnote"), OK)
	same([text_of(real), folder.is_link("link.rfnote"), FileAccess.get_unix_permissions(real)], ["RFNOTE1\nnew", true, private])


func test_the_engines_flags_are_accepted():
	for flags in [4, 32, 96, 127]:
		same(ResourceSaver.save(note(str(flags)), "user://flags.rfnote", flags), OK)
		same(fetch("user://flags.rfnote").text, str(flags))


func test_cache_modes():
	var path = put("user://cache.rfnote", "RFNOTE1\nfirst")
	for mode in [IGNORE, IGNORE_DEEP]:
		var apart = fetch(path, mode)
		same([apart.resource_path, ResourceLoader.has_cached(path)], [path, false])
	var held = load(path)
	same(load(path), held)
	for mode in [REPLACE, REPLACE_DEEP]:
		var before = held.text
		var text := "mode %d" % mode
		ResourceSaver.save(note(text), path)
		same([fetch(path, REUSE), held.text], [held, before])
		same([fetch(path, IGNORE).text, fetch(path, IGNORE_DEEP).text, held.text], [text, text, before])
		same([fetch(path, mode), held.text], [held, text])
	for hint in ["NoteResource", "Resource"]:
		same(ResourceLoader.load(path, hint, IGNORE).text, held.text)


func test_threads_load_while_others_save():
	var versions := ["a".repeat(60000), "b".repeat(50000)]
	ResourceSaver.save(note(versions[0]), "user://busy.rfnote")
	var work := func(index):
		for turn in 20:
			if index < 2:
				same(ResourceSaver.save(note(versions[turn % 2]), "user://busy.rfnote"), OK)
			else:
				same(fetch("user://busy.rfnote").text in versions, true)
	in_parallel(5, work)


func test_loaded_notes_outlive_the_handlers():
	var held = load(put("user://last.rfnote", "RFNOTE1\nlast"))
	unregister()
	loader = null
	saver = null
	same(held.text, "last")
	same(ResourceSaver.save(held, "user://last.rfnote"), ERR_FILE_UNRECOGNIZED)


## The run fails if these are reported as leaked.
func test_forgotten_handlers_are_removed_at_exit():
	for _twice in 2:
		loader = NoteLoader.new()
		saver = NoteSaver.new()
		register()
