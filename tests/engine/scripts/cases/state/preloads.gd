extends Case
## What a script preloads or makes lasts as long as the script does, as in GDScript.

const TURMERIC := """(def Part (preload "part.tur"))
(def Machine (preload "machine.tur"))
(defgodot-script Machine :extends RefCounted
  (defn use [] : int (Part/new) (Machine/new) (.get-instance-id (preload "paint.tres"))))"""
const GDSCRIPT := "extends RefCounted\nfunc use(): return preload('paint.tres').get_instance_id()"


func run() -> void:
	var paint := write("paint.tres", '[gd_resource type="Gradient" format=3]\n[resource]\n')
	var part := write("part.tur", "(defgodot-script Part :extends RefCounted)")
	for paths: Array in [[write("machine.tur", TURMERIC), part, paint], [write("machine.gd", GDSCRIPT), paint]]:
		for visit: int in 2:
			use(paths)
			await frames(2)
			equal(paths.filter(ResourceLoader.has_cached), [])


func use(paths: Array) -> void:
	var machine: RefCounted = load(paths[0]).new()
	equal(machine.use(), machine.use())
	equal(paths.filter(ResourceLoader.has_cached), paths)
