extends "_files.gd"
## Older files are upgraded, and newer ones are left alone.


func run() -> void:
	var first := write("first.voyage", envelope("voyage", 1, '{"weeks": 2}'))
	equal([purser.days(first), fetch(first).ship], [14, "Unnamed"])
	equal(purser.days(write("second.voyage", envelope("voyage", 2, '{"ship": "Auk", "days": 3}'))), 3)
	equal(ResourceSaver.save(fetch(first), first), OK)
	check('"version": 3' in text_of(first) and '"version": 1' in text_of(first + ".bak"))
	refused(envelope("voyage", 1, '{"weeks": -1}'), ERR_FILE_CORRUPT, 0, "_voyage_file.tur:22: time ran backwards")
	refused(envelope("voyage", 1, '{"days": 1}'), ERR_FILE_CORRUPT, 4, "days")

	equal(purser.roster(write("a.roster", envelope("roster", 2, '"Bo"'))), "(Ok [Bo])")
	equal(purser.roster(write("a.roster", envelope("roster", 3, "2"))), "(Ok [hand 0 hand 1])")
	check("reads none before 2" in purser.roster(write("a.roster", envelope("roster", 1, "2"))))

	var newer := envelope("voyage", 4, '{"engine": "steam"}')
	refused(newer, ERR_UNAVAILABLE, 3, "it is of version 4, and this game knows only up to 3")
	var packed := "895455520d0a1a0a01".hex_decode() + newer.to_utf8_buffer().compress(FileAccess.COMPRESSION_DEFLATE)
	for content: Variant in [newer, newer.left(-6), '{"data": 0, "version": 4, "format": "voyage"}', packed]:
		_is_not_replaced(content)

	var path := fresh("returned.voyage")
	write("returned.voyage.bak", newer)
	for days: int in 3:
		equal(purser.write(days, path), null)
	equal(ResourceSaver.save(VoyageFile.new(), path), OK)
	equal(text_of(path + ".bak"), newer)


func _is_not_replaced(content: Variant) -> void:
	var path := write("newer.voyage", content)
	var bytes := FileAccess.get_file_as_bytes(path)
	write("newer.voyage.bak", "earlier")
	equal(purser.write(1, path)[0], ERR_UNAVAILABLE)
	expect_error("the file there is kept, as it is of version 4")
	equal(ResourceSaver.save(VoyageFile.new(), path), ERR_UNAVAILABLE)
	expect_error("the file there is kept, as it is of version 4")
	equal([FileAccess.get_file_as_bytes(path), text_of(path + ".bak")], [bytes, "earlier"])
