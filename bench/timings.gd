## The ways to measure a case. Each gives the case's result, and leaves its time in `elapsed`.
extends Node

const Sources := preload("res://sources.gd")

const HOST := preload("res://everyday/parts/host.tscn")
const FRAMES := 30
const LINES_COMPILED := 6_000

var started := 0
var elapsed := 0
var versions := 0
var loaded: Dictionary[String, Script] = {}


func start() -> void:
	started = Time.get_ticks_usec()


func stop() -> void:
	elapsed = Time.get_ticks_usec() - started


## The script stays loaded through its case, as a game's scripts do, so later rounds find it warm.
func scripted(file: String, node: Node2D = Node2D.new()) -> Node2D:
	if not loaded.has(file):
		loaded[file] = load(file)
	node.set_script(loaded[file])
	return node


## The script as the root of a small scene, which the physics server has seen.
func hosted(file: String) -> Node2D:
	var node := scripted(file, HOST.instantiate())
	add_child(node)
	await get_tree().physics_frame
	await get_tree().process_frame
	return node


func release_scripts() -> void:
	loaded.clear()


func time_call(node: Node2D, size: int) -> Variant:
	start()
	var result: Variant = node.call(&"run", size)
	stop()
	node.free()
	return result


func time_populated(node: Node2D, size: int) -> int:
	add_child(node)
	node.call(&"populate", size)
	await time_whole_frames()
	var result: int = node.call(&"checksum")
	node.free()
	return result


## The engine's own work on each node counts for every side.
func time_whole_frames() -> void:
	await get_tree().process_frame
	start()
	for frame in FRAMES:
		await get_tree().process_frame
	stop()


func time_run(file: String, size: int) -> Variant:
	var node := scripted(file)
	add_child(node)
	return time_call(node, size)


func time_hosted(file: String, size: int) -> int:
	var node := await hosted(file)
	return time_call(node, size)


func time_scene(file: String, size: int) -> int:
	return await time_populated(scripted(file), size)


func time_calls(file: String, count: int) -> int:
	var node := scripted(file)
	var total := 0
	start()
	for i in count:
		total = node.add(total, i)
	stop()
	node.free()
	return total


func time_frames(file: String, count: int) -> float:
	var parent := Node.new()
	for i in count:
		parent.add_child(scripted("res://boundary/mover." + file.get_extension()))
	add_child(parent)
	await time_whole_frames()
	var result := (parent.get_child(0) as Node2D).position.x
	parent.free()
	return result


func time_spawning(file: String, count: int) -> int:
	var original := scripted("res://boundary/mover." + file.get_extension())
	var scene := PackedScene.new()
	scene.pack(original)
	original.free()
	start()
	var parent := Node.new()
	add_child(parent)
	for i in count:
		parent.add_child(scene.instantiate())
	var result := parent.get_child_count()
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
