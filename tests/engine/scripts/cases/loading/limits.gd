extends Case
## Past a limit, a load gives one short error with its place, on the main thread and on a pool thread.

const SOURCES := {
	"endless": ["(defmacro again [] `(do (again)))\n(again)", "macro"],
	"doubling": ["(defmacro twice [n x] (if (= n 0) x `(twice ~(- n 1) (+ ~x ~x))))\n(twice 60 1)", "more than 1000000 forms"],
	"growing": ["(defn grow [A] [x : A] : int\n(+ 1 (grow (Some x))))\n(grow 1)", "grow"],
}


func run() -> void:
	var sources := SOURCES.duplicate()
	sources["brackets"] = ["(".repeat(1_000_000), "nested"]
	for name: String in sources:
		var path := write(name + ".tur", sources[name][0])
		var is_valid := []
		var attempt := func() -> void: is_valid.append(ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).is_valid())
		attempt.call()
		WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(attempt))
		equal(is_valid, [false, false])
		for _thread: int in 2:
			var error := expect_error(sources[name][1])
			check(name + ".tur:" in error.get("place", "") and str(error).length() < 2000, str(error).left(300))

	check(load(write("vast.tur", " ".repeat((16 << 20) + 1))) == null)
	expect_error("the limit is 16777216")
	expect_error("loading resource")
	engine_log.take_error("loading resource", "")
