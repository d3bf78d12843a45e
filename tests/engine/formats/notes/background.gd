extends "res://suite.gd"

const ThreadedLoads := preload("res://threaded_loads.gd")


func test_threaded_requests():
	var paths = []
	for index in 50:
		paths.append(put("user://%d.rfnote" % index, "RFNOTE1\n%d" % index))
		ResourceLoader.load_threaded_request(paths[index])
	ThreadedLoads.settle(paths)
	for index in 50:
		same(ResourceLoader.load_threaded_get(paths[index]).text, str(index))


func test_a_failed_request_says_so():
	var path = put("user://bad.rfnote", "not a note")
	ResourceLoader.load_threaded_request(path)
	ThreadedLoads.settle([path])
	same(ResourceLoader.load_threaded_get_status(path), ResourceLoader.THREAD_LOAD_FAILED)
	same(ResourceLoader.load_threaded_get(path), null)
