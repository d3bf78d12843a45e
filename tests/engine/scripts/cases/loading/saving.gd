extends Case


func run() -> void:
	var script := compile(';; ünïcode, a\ttab and no last newline\n(defn number [] : int 5)')
	var path := write("saved.tur", "old")
	for flags in [0, 4, 32, 96, 127]:
		equal(ResourceSaver.save(script, path, flags), OK)
		equal(FileAccess.get_file_as_bytes(path), script.source_code.to_utf8_buffer())
	var loaded: TurmericScript = load(path)
	equal(loaded.source_code, script.source_code)
	equal(loaded.new().number(), 5)

	equal(ResourceSaver.get_recognized_extensions(script).has("tur"), true)
	equal(ResourceSaver.get_recognized_extensions(GDScript.new()).has("tur"), false)
	equal(ResourceSaver.save(script, "user://no/such/folder/a.tur"), ERR_CANT_OPEN)
	expect_error("no/such/folder")
