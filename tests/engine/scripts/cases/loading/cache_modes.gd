extends Case
## Each cache mode gives the identity and the content that the engine documents.


func run() -> void:
	var path := version(1)
	var cached: TurmericScript = load(path)
	var object: Object = cached.new()
	expect_output(["version 1"])

	version(2)
	check(ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REUSE) == cached)
	equal(object.number(), 1)
	expect_output([])

	for mode in [ResourceLoader.CACHE_MODE_IGNORE, ResourceLoader.CACHE_MODE_IGNORE_DEEP]:
		var copy: TurmericScript = ResourceLoader.load(path, "", mode)
		check(copy != cached)
		equal(copy.resource_path, path)
		equal(copy.new().number(), 2)
		equal(object.number(), 1)
		check(load(path) == cached)
		expect_output(["version 2"])

	for mode in [ResourceLoader.CACHE_MODE_REPLACE, ResourceLoader.CACHE_MODE_REPLACE_DEEP]:
		version(10 + mode)
		check(ResourceLoader.load(path, "", mode) == cached)
		equal(cached.source_code, FileAccess.get_file_as_string(path))
		equal(object.number(), 10 + mode)
		expect_output(["version %d" % (10 + mode)])

	for mode in 5:
		var fresh := write("fresh_%d.tur" % mode, "(defn number [] : int 7)")
		var script: TurmericScript = ResourceLoader.load(fresh, "", mode)
		equal(script.new().number(), 7)
		equal(ResourceLoader.has_cached(fresh), mode in [1, 2, 4])


func version(number: int) -> String:
	return write("modes.tur", '(println "version %d")\n(defn number [] : int %d)\n' % [number, number])
