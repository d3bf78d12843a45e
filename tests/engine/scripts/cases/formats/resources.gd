extends "_files.gd"
## A format's files are resources to both languages.


func run() -> void:
	_by_field()
	_a_struct_of_another_module()
	_a_type_that_is_no_struct()
	_past_the_cache()
	if OS.has_feature("threads"):
		_on_threads()
	equal(purser.through_the_engine(fresh("engine.voyage")), 13)


func _by_field() -> void:
	var path := fresh("made.voyage")
	var made := VoyageFile.new()
	equal([made.ship, made.order], ["Petrel", "Anchor"])
	made.rations = 2
	made.days = 3
	made.crew.append({"name": "Bo", "rank": 4})
	made.order = {"Signal": {"flags": ["Q"]}}
	equal(ResourceSaver.save(made, path), OK)
	var loaded: VoyageFile = load(path)
	equal([loaded.days, loaded.rations, loaded.crew[0].rank, loaded.order.Signal.flags[0]], [3, 2, 4, "Q"])
	loaded.crew[0].rank = 5
	equal(ResourceSaver.save(loaded), OK)
	equal(fetch(path).crew[0].rank, 5)
	equal(ResourceFormat.load_backup(path).crew[0].rank, 4)

	var before := text_of(path)
	loaded.rations = 99
	equal(ResourceSaver.save(loaded), ERR_INVALID_DATA)
	expect_error("(<= n days)", "made.voyage:1")
	loaded.rations = 0
	loaded.chart = Gradient.new()
	equal(ResourceSaver.save(loaded), ERR_INVALID_DATA)
	expect_error("chart: ")
	equal(text_of(path), before)
	equal(ResourceSaver.save(Gradient.new(), path), ERR_FILE_UNRECOGNIZED)


func _a_struct_of_another_module() -> void:
	var path := fresh("aft.hold")
	var hold := HoldFile.new()
	equal(hold.berths, 4)
	var deck: Dictionary = hold.get_property_list().filter(func(it): return it.name == "deck")[0]
	equal(deck.hint, PROPERTY_HINT_ENUM)
	hold.crates.append({"label": "tea", "tons": 0.5})
	for _save: int in 2:
		equal(ResourceSaver.save(hold, path), OK)
	equal(FileAccess.get_file_as_bytes(path).slice(0, 9).hex_encode(), "895455520d0a1a0a01")
	equal(fetch(path).crates[0], {"label": "tea", "tons": 0.5})
	check(not FileAccess.file_exists(path + ".bak"))

	# It would be small enough as a file, and too large to unpack.
	hold.crates[0].label = "x".repeat(2000)
	equal(ResourceSaver.save(hold, path), ERR_INVALID_DATA)
	expect_error("the limit is 2000")
	var packed := envelope("hold", 1, " ".repeat(1 << 20) + "{}").to_utf8_buffer().compress(FileAccess.COMPRESSION_DEFLATE)
	refused_by_load(write("vast.hold", "895455520d0a1a0a01".hex_decode() + packed), "unpacks to more than", 1)


func _a_type_that_is_no_struct() -> void:
	var roster := RosterFile.new()
	roster.value = ["Ines", "Bo"]
	var path := fresh("day.roster")
	equal(ResourceSaver.save(roster, path), OK)
	equal(purser.roster(path), "(Ok [Ines Bo])")


func _past_the_cache() -> void:
	var path := fresh("cached.voyage")
	purser.write(1, path)
	var cached: VoyageFile = load(path)
	write("cached.voyage", text_of(path).replace('"days": 1', '"days": 2'))
	equal([purser.days(path), cached.days], [2, 1])
	equal([purser.crew_after_a_change_to_another_load(path), cached.crew.size()], [1, 1])
	ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
	equal(cached.days, 2)


func _on_threads() -> void:
	var threads: Array[Thread] = []
	for index: int in 4:
		threads.append(Thread.new())
		threads[-1].start(_save_and_load.bind(fresh("thread%d.voyage" % index), index * 100))
	for thread: Thread in threads:
		equal(thread.wait_to_finish(), 5)


func _save_and_load(path: String, first: int) -> int:
	var agreed := 0
	for days: int in range(first, first + 5):
		purser.write(days, path)
		agreed += int(purser.days(path) == days and fetch(path).days == days)
	return agreed
