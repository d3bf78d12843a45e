## Times every case on every side. The sides take turns, so that a slow spell hits them alike.
extends Node

const Sources := preload("res://sources.gd")

## Each case's scripts, less the extension; its size; and the method that measures it.
const CASES: Array[Array] = [
	["compute/recursion", 31, &"time_run"],
	["compute/integer_loop", 1_000_000, &"time_run"],
	["compute/float_loop", 450, &"time_run"],
	["compute/n_body", 20_000, &"time_run"],
	["compute/grid", 120, &"time_run"],
	["compute/matrix", 200, &"time_run"],
	["compute/vector2", 1_500, &"time_run"],
	["compute/vector3", 100, &"time_run"],
	["compute/trees", 100, &"time_run"],
	["compute/closures", 3_000, &"time_run"],
	["compute/typeclasses", 2_500, &"time_run"],
	["compute/sorting", 300_000, &"time_run"],
	["compute/path_search", 20, &"time_run"],
	["library/strings", 150_000, &"time_run"],
	["library/string_append", 500, &"time_run"],
	["library/integer_map", 1_000_000, &"time_run"],
	["library/string_map", 1_000_000, &"time_run"],
	["library/packed_array", 300, &"time_run"],
	["library/generators", 500_000, &"time_run"],
	["library/await", 100_000, &"time_run"],
	["boundary/call", 1_000_000, &"time_calls"],
	["boundary/engine_method", 1_500_000, &"time_run"],
	["boundary/property", 1_500_000, &"time_run"],
	["boundary/signal", 400_000, &"time_run"],
	["boundary/process", 10_000, &"time_frames"],
	["boundary/spawn", 10_000, &"time_spawning"],
	["boundary/compile_100", 100, &"time_compiling"],
	["boundary/compile_2000", 2_000, &"time_compiling"],
]
const JIT_SETTING := "turmeric/jit/enabled"
const FRAMES := 30
const LINES_COMPILED := 6_000

var started := 0
var elapsed := 0
var versions := 0
var loaded: Dictionary[String, Script] = {}


func run_all(rounds: int, filter: String, rust_program: String, lua_main: String) -> void:
	for case in CASES:
		var path: String = case[0]
		var size: int = case[1]
		if not path.contains(filter):
			continue
		for turn in rounds:
			for side: String in ["gdscript", "jit", "interpreter"]:
				# A script keeps the setting that it was compiled under.
				ProjectSettings.set_setting(JIT_SETTING, side != "interpreter")
				await get_tree().process_frame
				var file := "res://%s.%s" % [path, "gd" if side == "gdscript" else "tur"]
				var result: Variant = await call(case[2], file, size)
				prints("bench", path, side, result, elapsed)
			if path.begins_with("compute/"):
				run_outside(path, "rust", rust_program, [path.get_file(), str(size)])
				run_outside(path, "luajit", "luajit", [lua_main, path.get_file(), str(size)])


## A program that is not installed leaves its column empty.
func run_outside(path: String, side: String, program: String, arguments: PackedStringArray) -> void:
	var output: Array[String] = []
	if OS.execute(program, arguments, output) == 0:
		prints("bench", path, side, output[0].strip_edges())


func start() -> void:
	started = Time.get_ticks_usec()


func stop() -> void:
	elapsed = Time.get_ticks_usec() - started


## Each side has its own copy of a script. It stays loaded, as a game's scripts do, so later
## rounds find its code warm.
func scripted(file: String) -> Node2D:
	var key := str(file, ProjectSettings.get_setting(JIT_SETTING))
	if not loaded.has(key):
		loaded[key] = load(file)
		if file.ends_with(".tur"):
			loaded[key] = Sources.compiled("tur", loaded[key].source_code)
	var node := Node2D.new()
	node.set_script(loaded[key])
	return node


func time_run(file: String, size: int) -> Variant:
	var node := scripted(file)
	add_child(node)
	start()
	var result: Variant = node.call(&"run", size)
	stop()
	node.free()
	return result


func time_calls(file: String, count: int) -> int:
	var node := scripted(file)
	var total := 0
	start()
	for i in count:
		total = node.add(total, i)
	stop()
	node.free()
	return total


## Whole frames are timed, so the engine's own work on each node counts for every side.
func time_frames(file: String, count: int) -> float:
	var parent := Node.new()
	for i in count:
		parent.add_child(scripted("res://boundary/mover." + file.get_extension()))
	add_child(parent)
	await get_tree().process_frame
	start()
	for frame in FRAMES:
		await get_tree().process_frame
	stop()
	var result := (parent.get_child(0) as Node2D).position.x
	parent.free()
	return result


func time_spawning(file: String, count: int) -> float:
	var original := scripted("res://boundary/mover." + file.get_extension())
	var scene := PackedScene.new()
	scene.pack(original)
	original.free()
	start()
	var parent := Node.new()
	add_child(parent)
	for i in count:
		parent.add_child(scene.instantiate())
	var result: float = parent.get_child(count - 1).get(&"speed")
	parent.free()
	stop()
	return result


## From text to the result of a first call. No two texts are alike, so no cache can answer.
func time_compiling(file: String, lines: int) -> float:
	var texts := PackedStringArray()
	for i in range(0, LINES_COMPILED, lines):
		versions += 1
		texts.append(Sources.text(file.get_extension(), lines, versions))
	var result := 0.0
	start()
	for text in texts:
		var node := Node2D.new()
		node.set_script(Sources.compiled(file.get_extension(), text))
		result += node.call(&"step_0", 5, 0.5)
		node.free()
	stop()
	return result
