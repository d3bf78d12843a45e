extends SceneTree
## Wrote `stored/` under the first release. The test does not run it.


func _initialize() -> void:
	var resource := Resource.new()
	var node := Node.new()
	for holder: Object in [resource, node]:
		holder.set_script(load("res://larder.tur"))
		holder.stock()
	var scene := PackedScene.new()
	scene.pack(node)
	for ending: String in ["tres", "res"]:
		ResourceSaver.save(resource, "res://stored/larder." + ending)
	for ending: String in ["tscn", "scn"]:
		ResourceSaver.save(scene, "res://stored/larder." + ending)
	FileAccess.open("res://stored/crate.bin", FileAccess.WRITE).store_var(node.crate_for_a_file())
	node.free()

	var oddments := Resource.new()
	oddments.set_script(load("res://oddments.tur"))
	var values: Dictionary = preload("oddments.gd").values({})
	for export: String in values:
		oddments.set(export, values[export])
	for ending: String in ["tres", "res"]:
		ResourceSaver.save(oddments, "res://stored/oddments." + ending)
	quit()
