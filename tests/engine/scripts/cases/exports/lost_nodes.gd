extends Case
## No file can refer to a node inside a struct, as none can inside a dictionary. Saving one says so.


func run() -> void:
	var patrol: Node = spawn("patrol.tur")
	var guard := Node.new()
	patrol.add_child(guard)
	guard.owner = patrol
	patrol.guards = [guard]
	patrol.gate.rounds = 2
	var loaded := _saved(patrol, "whole.scn")
	equal(loaded.guards[0], loaded.get_child(0))

	patrol.gate.guard = guard
	patrol.posts = [{}, {"guard": guard}]
	equal(adopt(patrol.duplicate()).gate.rounds, 2)
	equal(_saved(patrol, "lossy.scn").gate.rounds, 2)
	expect_error("`gate.guard` of", "patrol.tur:4")
	expect_error("`posts[1].guard` of", "patrol.tur:5")

	var roster: Resource = compile("(defstruct Post [guard : Node])\n(defgodot-script A :extends Resource :exports ((post : Post)))").new()
	roster.post.guard = guard
	var holder := Resource.new()
	holder.set_meta("rosters", [roster])
	equal(ResourceSaver.save(holder, write("holder.res", "")), OK)
	expect_error("`post.guard` holds a node", ":2")


func _saved(root: Node, file: String) -> Node:
	var scene := PackedScene.new()
	var path := write(file, "")
	equal([scene.pack(root), ResourceSaver.save(scene, path)], [OK, OK])
	return adopt(load(path).instantiate())
