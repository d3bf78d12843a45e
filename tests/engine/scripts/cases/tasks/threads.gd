extends Case
## Needs threads.


func run() -> void:
	var script := compile("""
(defgodot-script Worker :extends RefCounted
  (defn spell [n : int] : cstr
    (let [^mut text ""]
      (for-range [i 0 n] (set! text (str text (.length (Vector2 3.0 4.0)))))
      text))
  (defn on-thread [] : cstr
    (let [thread (Thread/new)]
      (thread.start (fn [] : cstr (spell 3)))
      (thread.wait-to-finish))))
""")
	var worker: Object = script.new()
	equal(worker.on_thread(), "555")
	var results := []
	results.resize(64)
	var job := func(index: int) -> void: results[index] = worker.spell(index) + script.new().spell(1)
	WorkerThreadPool.wait_for_group_task_completion(WorkerThreadPool.add_group_task(job, 64))
	for index in 64:
		equal(results[index], "5".repeat(index + 1))
