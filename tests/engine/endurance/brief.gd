extends SceneTree
## A game that ends with scripts alive, tasks waiting and a pool thread that has run one.


func _initialize() -> void:
	await process_frame
	if OS.get_name() == "Linux":
		check_the_switches_of_native_code()
	root.add_child(load("res://mote.tscn").instantiate())
	var visitor: Node = load("res://visitor.tscn").instantiate()
	root.add_child(visitor)
	print("total ", visitor.total_on_the_pool())
	await process_frame
	quit()


## Must come before any other hot loop, since the compiler's thread lasts once it has started.
func check_the_switches_of_native_code() -> void:
	for is_enabled: bool in [false, true]:
		ProjectSettings.set_setting("turmeric/jit/enabled", is_enabled)
		var script := TurmericScript.new()
		script.source_code = "(defn sum [n : int] : int (let [^mut sum 0] (for-range [i 0 n] (inc! sum (mod i 7))) sum))"
		script.reload()
		script.new().sum(20_000)
		var is_due := is_enabled and OS.get_environment("TURMERIC_JIT") == "1"
		var deadline := Time.get_ticks_msec() + (10_000 if is_due else 50)
		while not has_thread("turmeric-jit") and Time.get_ticks_msec() < deadline:
			OS.delay_msec(5)
		if has_thread("turmeric-jit") != is_due:
			push_error("with the setting %s, the compiler's thread %s" % [is_enabled, "is missing" if is_due else "runs"])


func has_thread(title: String) -> bool:
	for task in DirAccess.get_directories_at("/proc/self/task"):
		var file := FileAccess.open("/proc/self/task/%s/comm" % task, FileAccess.READ)
		if file and file.get_line() == title:
			return true
	return false
