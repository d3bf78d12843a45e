## Measures the Rust side of the cases that the engine bounds, which `crates/bench-limits` holds.
extends "res://timings.gd"

const SCENES: Dictionary[String, StringName] = {"scene/meshing": &"BenchChunk"}

## Null if the library is not loaded.
var library: RefCounted


func _init() -> void:
	if ClassDB.class_exists(&"BenchLimits"):
		library = ClassDB.instantiate(&"BenchLimits")


func has_case(path: String) -> bool:
	return library != null and (SCENES.has(path) or library.call(&"has_case", path))


## The GDScript twin's `_ready` sets the scene up.
func time_hosted(path: String, size: int) -> int:
	var host := await hosted("res://%s.gd" % path)
	return time_on(host, path, size)


func time_spawning(path: String, count: int) -> int:
	var host := Node2D.new()
	add_child(host)
	return time_on(host, path, count)


func time_scene(path: String, size: int) -> int:
	return await time_populated(ClassDB.instantiate(SCENES[path]), size)


func time_on(host: Node2D, path: String, size: int) -> int:
	start()
	var result: int = library.call(&"run", path, host, size)
	stop()
	host.free()
	return result
