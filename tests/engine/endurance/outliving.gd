extends SceneTree
## Leaves an instance and a closure where they outlive the addon.


func _initialize() -> void:
	var script := TurmericScript.new()
	script.source_code = "(defn closure [] : Callable (let [held (Resource/new)] (fn [] (print held))))"
	script.reload()
	var object: Object = script.new()
	Engine.set_meta("left", [object, object.closure()])
	print("left behind")
	quit()
