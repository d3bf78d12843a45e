extends Case
## Twenty scripted scenes load on threads while the main thread runs scripts.

const ThreadedLoads := preload("res://threaded_loads.gd")
const SCENE := """[gd_scene format=3]
[ext_resource type="Script" path="%s" id="1"]
[node name="Root" type="Node"]
script = ExtResource("1")
offset = %d
"""


func run() -> void:
	var busy: Object = compile("(defn sum [n : int] : int (if (= n 0) 0 (+ n (sum (- n 1)))))").new()
	var paths := []
	for index in 20:
		var source := "(defgodot-script Part :extends Node :exports ((offset : int 0))\n(defn total [] : int (+ offset %d)))"
		paths.append(write("%d.tscn" % index, SCENE % [write("%d.tur" % index, source % index), 100 * index]))
	for path in paths:
		ResourceLoader.load_threaded_request(path)
	for path in paths:
		while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
			equal(busy.sum(100), 5050)
			await frames()
	ThreadedLoads.settle(paths)
	for index in 20:
		equal(adopt(ResourceLoader.load_threaded_get(paths[index]).instantiate()).total(), 101 * index)
