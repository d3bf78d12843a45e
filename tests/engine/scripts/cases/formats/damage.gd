extends "_files.gd"
## A file that does not load gives its line and the cause, and never costs the backup.


func run() -> void:
	var missing := fresh("missing.voyage")
	equal([purser.days(missing)[0], purser.days_before(missing)[0]], [ERR_FILE_NOT_FOUND, ERR_FILE_NOT_FOUND])
	equal(purser.days("res://missing.voyage")[0], ERR_FILE_NOT_FOUND)
	equal(ResourceSaver.save(VoyageFile.new(), missing.path_join("inside.voyage")), ERR_CANT_OPEN)
	expect_error("its folder does not exist")

	var text := text_of(beside("_frozen.voyage"))
	var line := func(part: String) -> int: return text.left(text.find(part)).count("\n") + 1
	var edited := func(part: String, other: String, code: Error, cause: String) -> void:
		refused(text.replace(part, other), code, line.call(part), cause)
	edited.call('"rank": 3', '"rank": "three"', ERR_FILE_CORRUPT, 'crew[0].rank: expected int, found "three"')
	edited.call('"rank": 3', '"rank": 3, "pay": 1', ERR_FILE_CORRUPT, "pay")
	edited.call('"days":', '"days"', ERR_FILE_CORRUPT, "not valid JSON")
	edited.call('"version": 3', '"version": 3, "note": 1', ERR_FILE_CORRUPT, 'unknown key "note"')
	edited.call('"version": 3', '"version": 3, "version": 3', ERR_FILE_CORRUPT, "given twice")
	edited.call('"version": 3', '"version": "3"', ERR_FILE_CORRUPT, "expected a whole number")
	edited.call('"voyage"', '"roster"', ERR_FILE_UNRECOGNIZED, 'its format is "roster"')
	refused("[1, 2]", ERR_FILE_UNRECOGNIZED, 1, 'it is no "voyage" file')
	refused("", ERR_FILE_CORRUPT, 0, "empty")
	refused(PackedByteArray([123, 10, 0xD8]), ERR_FILE_CORRUPT, 2, "not valid UTF-8")

	var path := write("rule.voyage", text.replace("9007199254740993", "4"))
	check(purser.shown_error(path).begins_with(path + ":") and "(<= n days)" in purser.shown_error(path))

	var chart := RegEx.create_from_string('\\{\\s*"\\$resource[^}]*\\}')
	var naming := func(named: String) -> String: return chart.sub(text, '{"$$resource": "%s"}' % named)
	refused(naming.call("res://gone.tres"), ERR_FILE_MISSING_DEPENDENCIES, line.call('"chart"'), "does not exist")
	refused(naming.call(beside("_files.gd")), ERR_UNAUTHORIZED, line.call('"chart"'), "is code and not data")

	var binary := FileAccess.get_file_as_bytes(beside("_frozen_binary.voyage"))
	refused(binary.slice(0, -1), ERR_FILE_CORRUPT, 0, "damaged or cut short")
	refused(binary + binary, ERR_FILE_CORRUPT, 0, "other bytes follow")
	refused(binary.slice(0, 4) + binary.slice(5), ERR_FILE_CORRUPT, 0, "converts line ends")
	binary[-9] ^= 4
	refused(binary, ERR_FILE_CORRUPT, 0, "damaged or cut short")

	# Only its refinement tells that the second is unsound.
	for damaged: String in ["{", text.replace("9007199254740993", "4"), naming.call("res://gone.tres")]:
		_keeps_the_backup(damaged, func(to: String) -> void: purser.write(3, to))
		_keeps_the_backup(damaged, func(to: String) -> void: ResourceSaver.save(fetch(to + ".voyage"), to))

	# A sound file that this run has never seen becomes the backup.
	path = write("kept.voyage", text.replace("9007199254740993", "77"))
	purser.write(3, path)
	equal(purser.days_before(path), 77)


func _keeps_the_backup(damaged: String, save_three_days: Callable) -> void:
	var path := fresh("kept.voyage")
	purser.write(3, path + ".voyage")
	purser.write(1, path)
	purser.write(2, path)
	write("kept.voyage", damaged)
	save_three_days.call(path)
	equal([purser.days(path), purser.days_before(path)], [3, 1])
	save_three_days.call(path)
	equal(text_of(path + ".unread"), damaged)
