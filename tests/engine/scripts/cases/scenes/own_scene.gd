extends Case
## A script may preload the scene that it is attached to.


func run() -> void:
	var path := write("cell.tscn", "")
	var script := write("cell.tur", """(defgodot-script Cell :extends Node
  (def SCENE (preload "%s"))
  (defn split [] : Node (SCENE.instantiate)))""" % path)
	write("cell.tscn", '[gd_scene format=3]\n[ext_resource type="Script" path="%s" id="1"]\n[node name="Cell" type="Node"]\nscript = ExtResource("1")\n' % script)
	var cell: Node = adopt(load(path).instantiate())
	check(adopt(cell.split()).has_method("split"))
	equal(cell.get_script().SCENE, load(path))
