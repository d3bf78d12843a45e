extends Case
## What a script preloads, makes or types a container by lasts as long as the script does, and no longer.

const TURMERIC := """(def Part (preload "part.tur"))
(def Bolt (preload "bolt.tur"))
(def Machine (preload "machine.tur"))
(defgodot-script Machine :extends RefCounted
  (defn use [] : int (Part/new) (len (:: [] (Array Bolt))) (Machine/new) (.get-instance-id (preload "paint.tres"))))"""


func run() -> void:
	var paths := [
		write("machine.tur", TURMERIC),
		write("part.tur", "(defgodot-script Part :extends RefCounted)"),
		write("bolt.tur", "(defgodot-script Bolt :extends RefCounted)"),
		write("paint.tres", '[gd_resource type="Gradient" format=3]\n[resource]\n'),
	]
	for visit: int in 2:
		use(paths)
		await frames(2)
		equal(paths.filter(ResourceLoader.has_cached), [])


func use(paths: Array) -> void:
	var machine: RefCounted = load(paths[0]).new()
	equal(machine.use(), machine.use())
	equal(paths.filter(ResourceLoader.has_cached), paths)
