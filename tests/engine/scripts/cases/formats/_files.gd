extends Case
## What the cases of `defformat` share.

var purser: Variant = load(beside("_purser.tur")).new()


## A path in a folder of the case's own, with no file and no backup.
func fresh(file: String) -> String:
	var path := write(file, "")
	for stale: String in [path, path + ".bak", path + ".unread"]:
		DirAccess.remove_absolute(stale)
	return path


func text_of(path: String) -> String:
	return FileAccess.get_file_as_string(path)


func fetch(path: String) -> Variant:
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)


func envelope(format: String, version: int, data: String) -> String:
	return '{\n"format": "%s",\n"version": %d,\n"data": %s\n}' % [format, version, data]


## Checks that `load` refuses a file, and places its error there.
func refused_by_load(path: String, cause: String, line: int) -> void:
	check(fetch(path) == null, path + " loads")
	expect_error(cause, "%s:%d" % [path.get_file(), line])
	while not engine_log.take_error("loading resource", "").is_empty():
		pass


## Checks that both ways of loading a voyage refuse a content. Line 0 is none.
func refused(content: Variant, code: Error, line: int, cause: String) -> void:
	var path := write("refused.voyage", content)
	var error: Variant = purser.days(path)
	check(error is Array and error[0] == code and error[1] == line and cause in error[2], "%s: got %s" % [cause, error])
	refused_by_load(path, cause, maxi(line, 1))
