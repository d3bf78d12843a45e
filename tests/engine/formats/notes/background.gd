extends "res://suite.gd"


func test_threaded_requests():
	for index in 50:
		ResourceLoader.load_threaded_request(put("user://%d.rfnote" % index, "RFNOTE1\n%d" % index))
	for index in 50:
		same(ResourceLoader.load_threaded_get("user://%d.rfnote" % index).text, str(index))


func test_a_failed_request_says_so():
	var path = put("user://bad.rfnote", "not a note")
	ResourceLoader.load_threaded_request(path)
	while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		OS.delay_msec(1)
	same(ResourceLoader.load_threaded_get_status(path), ResourceLoader.THREAD_LOAD_FAILED)
	same(ResourceLoader.load_threaded_get(path), null)
