## Godot calls a threaded load done a moment before its worker lets go of it, and leaks an object if
## the result is collected in that moment. That happens with no addon too.


## Returns once `ResourceLoader.load_threaded_get` can collect each path without a leak.
static func settle(paths: Array) -> void:
	for path: String in paths:
		while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
			OS.delay_msec(1)
	# When every worker is in this task at once, each has left the one that it had before.
	var workers := OS.get_processor_count()
	var arrived := Semaphore.new()
	var released := Semaphore.new()
	var meet := func(_worker: int) -> void:
		arrived.post()
		released.wait()
	var meeting := WorkerThreadPool.add_group_task(meet, workers, workers, true)
	for _worker: int in workers:
		arrived.wait()
	released.post(workers)
	WorkerThreadPool.wait_for_group_task_completion(meeting)
