extends Case
## However deep a script or its data is, it works or is refused, on any thread. A browser has little stack.

## Each of these works everywhere at the first depth.
const DEPTHS := [40, 250, 480, 990]

var _loaded := 0


func run() -> void:
	# Elsewhere the deepest are far below the limits, and only take long.
	var depths := DEPTHS if OS.has_feature("web") else DEPTHS.slice(0, 1)
	for depth: int in depths:
		var sources := _sources(depth)
		for shape: String in sources:
			_attempt(shape, depth, func() -> String: return write("deep%d.tur" % _loaded, sources[shape]))
	for depth: int in depths.slice(0, 3):
		_attempt("imports", depth, _chain.bind(depth, "(defmodule {this} (import {next}) (export f) (defn f [] : int ({next}/f)))"))
		_attempt("bases", depth, _chain.bind(depth, '(defgodot-script {this} :extends "{next}.tur")'))


func _sources(n: int) -> Dictionary:
	var each := func(text: String) -> String:
		return "".join(range(n).map(func(i: int) -> String: return text.format({i = i, next = i + 1})))
	var nest := func(before: String, middle: String, after: String) -> String: return before.repeat(n) + middle + after.repeat(n)
	var body := func(text: String, rest := "") -> String: return "(defn f [] : int (let [x (Engine/get-process-frames)] %s 1)) %s" % [text, rest]
	return {
		calls = body.call(nest.call("(g ", "x", ")"), "(defn g [x : int] : int (randi) x)"),
		lets = body.call(nest.call("(let [x (+ x 1)] ", "x", ")")),
		closures = body.call(nest.call("((fn [] ", "x", "))")),
		matches = body.call(nest.call("(match (Some x) (None) 0 (Some x) ", "x", ")")),
		loops = body.call(nest.call("(for-range [i 0 1] ", "(randi)", ")")),
		clauses = body.call("(cond %s else 0)" % each.call("(= x {i}) {i} ")),
		operands = body.call("(+ %s)" % each.call("x ")),
		vectors = body.call("(len %s)" % nest.call("[", "x", "]")),
		types = body.call("(let [x0 x %s] x%d)" % [each.call("x{next} [x{i}] "), n]),
		inference = body.call("(f0 x)", each.call("(defn f{i} [x] (let [y (+ x 1)] (if (> y 0) (f{next} y) 0)))") + "(defn f%d [x] (+ x 1))" % n),
		definitions = body.call("d0", each.call("(def d{i} (+ 1 d{next}))") + "(def d%d 1)" % n),
		structs = "(defstruct S0 [a : int])" + each.call("(defstruct S{next} [a : S{i}])") + body.call("(len (:: [] (Vec S%d)))" % n),
		macros = body.call("(m)", "(defmacro* m [] (letrec [f (fn [n] (if (= n 0) 0 (+ 1 (f (- n 1)))))] (f %d)))" % n),
		data = body.call('(from-json Tree "%s")' % nest.call('{\\"all\\":[', "", "]}"), "(defstruct Tree [all : (Vec Tree)])"),
	}


## Files that each name the next.
func _chain(depth: int, link: String) -> String:
	var name_of := func(index: int) -> String: return "link%d_%d" % [_loaded, index]
	var path := write(name_of.call(depth) + ".tur", "(defmodule %s (export f) (defn f [] : int 1))" % name_of.call(depth) if "import" in link else "(defgodot-script Last :extends RefCounted (defn f [] : int 1))")
	for index: int in range(depth - 1, -1, -1):
		path = write(name_of.call(index) + ".tur", link.format({this = name_of.call(index), next = name_of.call(index + 1)}))
	return path


func _run_file(path: String) -> Variant:
	var script: Script = load(path)
	if script == null or not script.can_instantiate():
		return null
	var object: Object = script.new()
	var result: Variant = object.f()
	if object is not RefCounted:
		object.free()
	return result


func _attempt(shape: String, depth: int, write_files: Callable) -> void:
	print(shape, " ", depth)
	var results := []
	var once := func(path: String) -> void: results.append(_run_file(path))
	for is_pooled: bool in [false, true]:
		_loaded += 1
		var job := once.bind(write_files.call())
		if is_pooled:
			WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(job))
		else:
			job.call()
	var errors := engine_log.take_errors()
	var is_refused: bool = depth > DEPTHS[0] and not errors.is_empty() and "internal error" not in str(errors)
	check(results == [1, 1] or is_refused, "%s at %d gave %s: %s" % [shape, depth, results, str(errors).left(400)])
