## Measures a compute kernel before and after it has native code.
extends "res://timings.gd"

const SETTLING_MSEC := 100


## The first call of a script that was compiled just now, from a text that no cache has seen.
func time_cold(file: String, size: int) -> Variant:
	versions += 1
	var text: String = (load(file) as Script).source_code
	text += "\n(defn version [] : int %d)\n" % versions
	var node := Node2D.new()
	node.set_script(Sources.compiled("tur", text))
	return time_call(node, size)


func time_warm(file: String, size: int) -> Variant:
	warm(file, size)
	return time_run(file, size)


## The first call of a script that was warm, was freed, and has been loaded again from its file.
func time_reloaded(file: String, size: int) -> Variant:
	warm(file, size)
	var script: WeakRef = weakref(loaded[file])
	release_scripts()
	await get_tree().process_frame
	await get_tree().process_frame
	if script.get_ref():
		push_error(file, " was not freed")
	return time_run(file, size)


## The pauses let the compiling thread finish.
func warm(file: String, size: int) -> void:
	for i in 2:
		time_run(file, size)
		OS.delay_msec(SETTLING_MSEC)
