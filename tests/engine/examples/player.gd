## Plays an example as a person would, with keys, and checks what happens.
extends SceneTree

var failed := false


func _initialize() -> void:
	seed(7)
	RenderingServer.render_loop_enabled = false
	await process_frame
	await _play()
	unload_current_scene()
	await frames(2)
	print("played with faults" if failed else "played to the end")
	quit()


func _play() -> void:
	await process_frame


func check(holds: bool, what: String) -> void:
	if not holds:
		failed = true
		print("not so: ", what)


func open(scene: String) -> void:
	change_scene_to_file(scene)
	await frames(3)


func frames(count: int) -> void:
	for _frame in count:
		await process_frame


func key(code: Key, pressed: bool) -> void:
	var event := InputEventKey.new()
	event.keycode = code
	event.physical_keycode = code
	event.pressed = pressed
	Input.parse_input_event(event)


func hold(code: Key, count: int) -> void:
	key(code, true)
	await frames(count)
	key(code, false)
	await frames(2)


## Saves what is on screen, if the run was given a folder for that.
func screenshot(name: String) -> void:
	for folder in OS.get_cmdline_user_args():
		RenderingServer.force_draw()
		root.get_texture().get_image().save_png(folder.path_join(name + ".png"))
