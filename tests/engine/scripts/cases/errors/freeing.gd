extends Case
## `free` refuses an object that the engine would go on using.

const SOURCE := """(defgodot-script Reaper :extends Node :fields ((victim : Node) (frames : int))
  (defn _process [delta : float]
    (inc! frames)
    (when victim (let [doomed victim] (set! victim nil) (doomed.free))))
  (defn reap [thing : Object] (thing.free))
  (defn reap-by-name [thing : Object] (thing.call "free")))"""


func run() -> void:
	var parent: Node = adopt(Node.new())
	var reaper: Node = compile(SOURCE).new()
	parent.add_child(reaper)
	for victim: Node in [reaper, parent]:
		reaper.victim = victim
		await frames(2)
		expect_error("use `queue-free`", ".tur:4")

	var counted := RefCounted.new()
	reaper.reap(counted)
	expect_error("it is counted", ".tur:5")
	reaper.reap_by_name(counted)
	expect_error("no method", ".tur:6")
	engine_log.take_error("Can't free a RefCounted", "")
	equal(counted.get_reference_count(), 1)

	var other: Node = adopt(reaper.duplicate())
	reaper.victim = other
	var before: int = reaper.frames
	await frames(3)
	check(not is_instance_valid(other) and reaper.frames > before)
	reaper.call("reap", null)
	expect_error("null", ".tur:5")
