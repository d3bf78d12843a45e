extends "_comparison.gd"
## An object that has been used often and is then freed is never taken for the one that gets its slot.

const SOURCE := """(def Marker (preload "{marker}"))
(def Token (preload "{token}"))
(defgodot-script Watcher :extends RefCounted
  :fields ((node : Node2D) (loose : Variant) (marker : Marker) (nodes : (Array Node2D)) (own : (Vec Node2D)) (id : int))
  (defn watch [target : Node2D]
    (set! node target) (set! loose target) (set! nodes [target]) (set! own [target]) (set! id (target.get-instance-id))
    (set! marker nil)
    (when (is? target Marker) (set! marker target)))
  (defn typed [] : Array [node.z-index])
  (defn method [] : Array [(node.get-z-index)])
  (defn named [] : Array [loose.z-index])
  (defn named-method [] : Array [(.get-z-index loose)])
  (defn element [] : Array [(.z-index (at nodes 0))])
  (defn own-element [] : Array [(.z-index (at own 0))])
  (defn narrowed [] : Array [(.z-index (cast loose Node2D))])
  (defn by-id [] : Array [(.z-index (cast (instance-from-id id) Node2D))])
  (defn field [] : Array [marker.worth])
  (defn script-method [] : Array [(/ (marker.doubled) 2)])
  (defn named-field [] : Array [loose.worth])
  (defn write [] : Array (set! node.rotation 1.0) [true])
  (defn write-named [] : Array (set! loose.rotation 1.0) [true])
  (defn tests [] : Array
    [(if node true false) (if loose true false) (is-instance-valid node) (is-instance-valid loose) (not= node nil)
     (is? loose Node2D) (is? node CanvasItem) (is-instance-id-valid id)])
  (defn is-same [other : Node2D] : bool (= node other))
  (defn midway [target : Node2D seen : Array replace : Callable]
    (for-range [turn 0 400]
      (when (= turn 300) (replace.call))
      (seen.append target.z-index)))
  (defn midway-named [target : Variant seen : Array replace : Callable]
    (for-range [turn 0 400]
      (when (= turn 300) (replace.call))
      (seen.append target.z-index)))
  (defn counted [target : RefCounted] : Array
    (let [^mut sum : int 0 held : Variant target]
      (for-range [turn 0 300]
        (inc! sum (cast (target.get-meta "worth") int))
        (inc! sum (cast (.get-meta held "worth") int))
        (when (is? target Token) (inc! sum target.worth)))
      [sum (target.get-instance-id)]))
  (defn finds [former : int] : Array [(is-instance-id-valid former) (is-instance-valid (instance-from-id former))]))
"""
const READS := ["typed", "method", "named", "named_method", "element", "own_element", "narrowed", "by_id"]
const SCRIPT_READS := ["field", "script_method", "named_field"]
## The low bits of an id are its slot.
const SLOT := (1 << 24) - 1

var _marker: Script
var _token: Script
var _other: Script
var _watcher: Object
var _reused := 0
var _serial := 0
## Runs a function and gives its result, on some thread.
var _runner: Callable


func compare() -> void:
	least_checks = 850
	_marker = load(beside("_marker.tur"))
	_token = load(beside("_token.tur"))
	_other = gdscript("extends Node2D\nvar worth := 0")
	_watcher = ours_of(SOURCE.format({marker = _marker.resource_path, token = _token.resource_path}))
	hush()
	var directly := func(job: Callable) -> Variant: return job.call()
	var worker := Worker.new() if OS.has_feature("threads") else null
	for runner: Callable in [directly, worker.run if worker else directly]:
		_runner = runner
		for script: Script in [null, _marker, _other]:
			for next: Script in [null, _marker, _other]:
				between_calls(script, next)
				within_a_call(script, next)
		counted()
	if worker:
		worker.stop()
	check(_reused > 30, "only %d slots were used again" % _reused)


## One thread for all jobs, so that whatever it remembers of an object outlasts the object.
class Worker:
	var _thread := Thread.new()
	var _started := Semaphore.new()
	var _ended := Semaphore.new()
	var _job: Callable
	var _result: Variant

	func _init() -> void:
		_thread.start(_serve)

	func run(job: Callable) -> Variant:
		_job = job
		_started.post()
		_ended.wait()
		return _result

	func stop() -> void:
		_started.post()
		_thread.wait_to_finish()

	func _serve() -> void:
		_started.wait()
		while _job.is_valid():
			_result = _job.call()
			_job = Callable()
			_ended.post()
			_started.wait()


func between_calls(script: Script, next: Script) -> void:
	var node := make(script)
	var reads := READS + (SCRIPT_READS if script == _marker else [])
	_watcher.watch(node)
	for read: String in reads:
		agree(_runner.call(repeated.bind(read, 300)), [[node.z_index]], read)
	for write: String in ["write", "write_named"]:
		agree(_runner.call(repeated.bind(write, 300)), [[true]], write)
	agree(_runner.call(repeated.bind("tests", 300)), [[true, true, true, true, true, true, true, true]], "tests")

	var successor := replace(node, next)
	# The second time, the successor has been used too.
	for _time: int in 2:
		for use: String in reads + ["write", "write_named"]:
			agree(_runner.call(repeated.bind(use, 2)), [[]], use + " once freed")
		agree(_runner.call(repeated.bind("tests", 2)), [[false, false, false, false, false, false, false, false]], "tests once freed")
		agree(_runner.call(_watcher.is_same.bind(successor)), false, "= once freed")
		var seen := []
		_runner.call(_watcher.midway.bind(successor, seen, func() -> void: pass))
		agree(seen.count(successor.z_index), 400, "the successor")
	equal(successor.rotation, 0.0)
	successor.free()


func within_a_call(script: Script, next: Script) -> void:
	for method: String in ["midway", "midway_named"]:
		var node := make(script)
		var mark := node.z_index
		var seen := []
		var nodes := [node]
		_runner.call(Callable(_watcher, method).bind(node, seen, func() -> void: nodes.append(replace(nodes[0], next))))
		agree([seen.size(), seen.count(mark)], [300, 300], method)
		nodes[1].free()


func counted() -> void:
	var former := 0
	for turn: int in 12:
		var held: Array[RefCounted] = [_token.new() if turn % 3 == 0 else RefCounted.new()]
		var id := held[0].get_instance_id()
		_reused += int(id & SLOT == former & SLOT)
		held[0].set_meta("worth", turn)
		var wanted := [600 * turn + (300 if turn % 3 == 0 else 0), id]
		agree(_runner.call(func() -> Array: return _watcher.counted(held[0])), wanted, "counted")
		agree(_runner.call(_watcher.finds.bind(id)), [true, true], "a counted object's id")
		agree(_runner.call(_watcher.finds.bind(former)), [false, false], "a released object's id")
		held.clear()
		check(not is_instance_id_valid(id), "a counted object was kept")
		former = id


## The different results of many calls.
func repeated(method: String, count: int) -> Array:
	var results := {}
	for _call: int in count:
		results[_watcher.call(method)] = true
	return results.keys()


func make(script: Script) -> Node2D:
	var node: Node2D = script.new() if script else Node2D.new()
	_serial += 1
	node.z_index = _serial
	node.set("worth", _serial)
	return node


func replace(node: Variant, script: Script) -> Node2D:
	var slot: int = node.get_instance_id() & SLOT
	node.free()
	var successor := make(script)
	_reused += int(successor.get_instance_id() & SLOT == slot)
	return successor
