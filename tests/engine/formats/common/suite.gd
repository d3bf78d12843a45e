extends SceneTree
## The base of the format tests: runs each method whose name starts with `test_`.

const IGNORE := ResourceLoader.CACHE_MODE_IGNORE
const REUSE := ResourceLoader.CACHE_MODE_REUSE
const REPLACE := ResourceLoader.CACHE_MODE_REPLACE
const IGNORE_DEEP := ResourceLoader.CACHE_MODE_IGNORE_DEEP
const REPLACE_DEEP := ResourceLoader.CACHE_MODE_REPLACE_DEEP


func _initialize():
	for method in get_method_list():
		if method.name.begins_with("test_"):
			print("-- ", method.name)
			call(method.name)
	print("SUITE FINISHED")
	quit()


func same(actual, expected):
	if not (actual == null if expected == null else typeof(actual) == typeof(expected) and actual == expected):
		push_error("CHECK FAILED: got %s, expected %s" % [str(actual).left(200), str(expected).left(200)])


## Writes a file behind the loader's back, and gives its path.
func put(path, content):
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var file := FileAccess.open(path, FileAccess.WRITE)
	file.store_buffer(content.to_utf8_buffer() if content is String else PackedByteArray(content))
	return path


func text_of(path):
	return FileAccess.get_file_as_string(path)


func fetch(path, mode = IGNORE):
	return ResourceLoader.load(path, "", mode)


func names_in(folder):
	var listing := DirAccess.open(folder)
	listing.include_hidden = true
	return Array(listing.get_files())


## Runs `work(index)` for each index on threads of the test's own, all at once.
func in_parallel(count, work):
	var threads := []
	for index in count:
		threads.append(Thread.new())
		threads[-1].start(work.bind(index))
	for thread in threads:
		thread.wait_to_finish()
