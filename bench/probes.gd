## Measurements of memory. Each wants a process of its own.
extends Node

const Sources := preload("res://sources.gd")


## The caller counts the allocations of two runs of different lengths.
func frames(extension: String, count: int) -> void:
	var script: Script = load("res://boundary/mover." + extension)
	for i in 1000:
		var node := Node2D.new()
		node.set_script(script)
		add_child(node)
	for frame in count:
		await get_tree().process_frame
	prints("bench", (get_child(0) as Node2D).position.x)


## The nodes exist beforehand, so only what a script adds to them is counted.
func instances(extension: String, count: int) -> void:
	var script: Script = load("res://boundary/mover." + extension)
	var nodes: Array[Node2D] = []
	for i in count + 1:
		nodes.append(Node2D.new())
	nodes[count].set_script(script)
	var before := resident_bytes()
	for i in count:
		nodes[i].set_script(script)
	prints("bench", resident_bytes() - before)
	for node in nodes:
		node.free()


## Each version runs long enough to be compiled to native code. The first fifth warms up.
func reloads(count: int) -> void:
	var script := Sources.compiled("tur", "")
	var node := Node2D.new()
	var before := 0
	@warning_ignore("integer_division")
	for version in range(-count / 5, count):
		if version == 0:
			before = resident_bytes()
		script.source_code = Sources.text("tur", 100, version)
		script.reload(true)
		node.set_script(script)
		node.call(&"step_0", 5000, 0.0)
		await get_tree().process_frame
	prints("bench", resident_bytes() - before)
	node.free()


## The engine's own count leaves out what an extension allocates, so this asks Linux.
func resident_bytes() -> int:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("RssAnon:"):
			return line.to_int() * 1024
	return 0
