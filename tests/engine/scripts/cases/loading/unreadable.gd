extends Case
## A file that cannot be read or decoded fails with a code and a message.

const ThreadedLoads := preload("res://threaded_loads.gd")


func run() -> void:
	var path := write("latin1.tur", "(def a 1)\n; caf".to_utf8_buffer() + PackedByteArray([0xE9]))
	check(load(path) == null)
	expect_error("line 2 is not valid UTF-8")
	ResourceLoader.load_threaded_request(path)
	while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		await frames()
	equal(ResourceLoader.load_threaded_get_status(path), ResourceLoader.THREAD_LOAD_FAILED)
	ThreadedLoads.settle([path])
	check(ResourceLoader.load_threaded_get(path) == null)
	check(load("user://absent.tur") == null)
	expect_error("absent.tur")
	# The engine adds reports of its own.
	engine_log.take_errors()
