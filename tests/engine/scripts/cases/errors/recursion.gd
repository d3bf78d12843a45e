extends Case
## Endless recursion is an error, also through the engine and on other threads.

const SOURCE := """(defgodot-script Echo :extends Node :signals (rang) :fields ((n : int :set set-n))
  (defn by-signal [] (unless (rang.is-connected by-signal) (rang.connect by-signal)) (rang.emit))
  (defn by-callable [] : void (.call (:: (fn [] (by-callable)) Callable)) nil)
  (defn by-setter [] (set "n" 1))
  (defn set-n [value] (set "n" value))
  (defn by-text [] (str self) nil)
  (defn _to-string [] : cstr (if (is-inside-tree) "echo" (to-string)))
  (defn by-task [] (by-task) (await (:: 1 Variant)) nil)
  (defn by-sorting [] (.sort-custom (:: [1 2] (Array int)) (fn [a b] (by-sorting) true))))"""


func run() -> void:
	var faulty: Node = spawn("faulty.tur")
	var echo: Node = compile(SOURCE).new()
	var methods: Array[Callable] = [faulty.forever.bind(1), faulty.through_engine.bind(1)]
	for way: String in ["signal", "callable", "setter", "text", "task", "sorting"]:
		methods.append(Callable(echo, "by_" + way))
	for method: Callable in methods:
		method.call()
		overflows()
		WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(method))
		overflows()
	echo.free()
	if not OS.has_feature("threads"):
		return
	var thread := Thread.new()
	thread.start(faulty.through_engine.bind(1))
	equal(thread.wait_to_finish(), 1)
	overflows()


## A caller that goes on after the error may meet the limit again.
func overflows() -> void:
	var errors := engine_log.take_errors()
	check(not errors.is_empty(), "an error is reported")
	for error: Dictionary in errors:
		check("stack overflow" in error.message and ".tur:" in error.place, str(error))
