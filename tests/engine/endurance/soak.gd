extends SceneTree
## Spawns, frees, awaits, reloads and loads on threads, for the number of frames on the command line.
##
## After each tenth it lets everything end, and prints `memory FRAME OBJECTS ENGINE_BYTES RESIDENT_BYTES`.

const ThreadedLoads := preload("res://threaded_loads.gd")
const LIFETIME := 8
const FRAMES_PER_RELOAD := 100
const FRAMES_PER_LOAD := 50

var scene: PackedScene
var edition := 0


func _initialize() -> void:
	var tenth := int(OS.get_cmdline_user_args()[0]) / 10
	await process_frame
	scene = load("res://mote.tscn")
	for part in 10:
		await play(tenth)
		print("memory %d %d %d %d" % [
			(part + 1) * tenth, Performance.get_monitor(Performance.OBJECT_COUNT), OS.get_static_memory_usage(), resident_bytes(),
		])
	var tally := root.get_node("Tally")
	print("born %d, ended %d, failed %d, woken enough: %s" % [tally.born, tally.ended, tally.failed, tally.woken > tally.born])
	quit()


func play(frames: int) -> void:
	var motes: Array[Node] = []
	for frame in frames:
		motes.append(scene.instantiate())
		root.add_child(motes.back())
		if motes.size() > LIFETIME:
			end(motes.pop_front(), frame % 2 == 0)
		if frame % FRAMES_PER_RELOAD == 0:
			reload(motes.back())
		if frame % FRAMES_PER_LOAD == 0:
			ResourceLoader.load_threaded_request("res://visitor.tscn")
		elif frame % FRAMES_PER_LOAD == FRAMES_PER_LOAD - 1:
			ThreadedLoads.settle(["res://visitor.tscn"])
			visit(ResourceLoader.load_threaded_get("res://visitor.tscn").instantiate())
		await process_frame
	for mote in motes:
		end(mote, true)
	for frame in 3:
		await process_frame


func end(mote: Node, at_once: bool) -> void:
	mote.age += 1
	mote.fail()
	if at_once:
		mote.free()
	else:
		mote.queue_free()


func reload(mote: Node) -> void:
	var script: Script = mote.get_script()
	script.source_code = script.source_code.replace("int %d)" % edition, "int %d)" % (edition + 1))
	edition += 1
	if script.reload(true) != OK or mote.edition() != edition:
		push_error("edition %d is not running" % edition)


func visit(visitor: Node) -> void:
	if visitor.total_on_the_pool() != 199_990_000:
		push_error("the visitor miscounts")
	visitor.free()


## Only Linux tells.
func resident_bytes() -> int:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("VmRSS:"):
			return 1024 * line.to_int()
	return 0
