@tool
extends EditorPlugin
## The base of scripts that drive the editor in a test. Override `_drive`, which may await.


func _enter_tree() -> void:
	_provide_help_cache()
	# The plugin stays enabled through imports and exports of the same project.
	if OS.has_environment("DRIVE_EDITOR"):
		# Finding a new extension reloads every script, which would cancel an `await` here.
		EditorInterface.get_resource_filesystem().sources_changed.connect(_run.unbind(1), CONNECT_ONE_SHOT)


## An editor with a window builds this cache on two threads, and on a busy machine aborts when the
## second joins the first too early. That happens with no addon too. It looks before plugins start,
## so what counts is the copy that the import leaves.
func _provide_help_cache() -> void:
	var folder: String = EditorInterface.get_editor_paths().get_project_settings_dir()
	var path: String = folder.path_join("editor_script_doc_cache.res")
	if not FileAccess.file_exists(path):
		ResourceSaver.save(Resource.new(), path)


func _drive() -> void:
	check(false, "the driver overrides _drive")


## Fails the test, without stopping it, unless the condition holds.
func check(condition: bool, claim: String) -> void:
	if not condition:
		push_error("CHECK FAILED: " + claim)


## Waits until a condition holds, and fails the test if it does not in time.
func until(condition: Callable, claim: String, seconds: float = 30.0) -> void:
	var deadline: int = Time.get_ticks_msec() + int(seconds * 1000.0)
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	check(condition.call(), claim)


## Waits for the file system's scan to end, and for the work that the editor defers after one.
func settle() -> void:
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	await until(func() -> bool: return not files.is_scanning(), "the scan ends", 120.0)
	await get_tree().create_timer(0.5).timeout
	for _frame: int in 5:
		await get_tree().process_frame


## Saves a picture of the editor. Needs a windowed run.
func screenshot(path: String) -> void:
	RenderingServer.force_draw()
	get_tree().root.get_texture().get_image().save_png(path)


func _run() -> void:
	await settle()
	await _drive()
	print("DRIVER FINISHED")
	get_tree().quit()
