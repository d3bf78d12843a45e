extends Case
## Endless recursion is an error, also through the engine and on pool threads.


func run() -> void:
	var faulty: Node = spawn("faulty.tur")
	for method: Callable in [faulty.forever, faulty.through_engine]:
		method.call(1)
		expect_error("stack overflow")
		WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(method.bind(1)))
		expect_error("stack overflow")
