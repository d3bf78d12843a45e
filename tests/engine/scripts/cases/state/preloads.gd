extends Case
## What a script preloads or makes lasts as long as the script does, as in GDScript.

const TURMERIC := """(def Part (preload "part.tur"))
(def Machine (preload "machine.tur"))
(defgodot-script Machine :extends RefCounted
  (defn use [] : int (Part/new) (Machine/new) (.get-instance-id (preload "paint.tres"))))"""
const GDSCRIPT := "extends RefCounted\nfunc use(): return preload('%s').get_instance_id()"


func run() -> void:
	var paint := write("paint.tres", '[gd_resource type="Gradient" format=3]\n[resource]\n')
	var part := write("part.tur", "(defgodot-script Part :extends RefCounted)")
	var machine := write("machine.tur", TURMERIC)
	for visit: int in 2:
		use(ResourceLoader.load.bind(machine), [machine, part, paint])
		await frames(2)
		equal([machine, part, paint].filter(ResourceLoader.has_cached), [])
	use(twin.bind(paint), [paint])
	check(not ResourceLoader.has_cached(paint))


func use(make_script: Callable, paths: Array) -> void:
	var machine: RefCounted = make_script.call().new()
	equal(machine.use(), machine.use())
	equal(paths.filter(ResourceLoader.has_cached), paths)


func twin(paint: String) -> GDScript:
	var script := GDScript.new()
	script.source_code = GDSCRIPT % paint
	script.reload()
	return script
