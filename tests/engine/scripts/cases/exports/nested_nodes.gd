extends Case
## A node inside a struct, a sum or a collection is kept by scenes and copies, as an exported one is.


func run() -> void:
	var patrol := _patrol()
	for file: String in ["patrol.tscn", "patrol.scn"]:
		_is_whole(_saved(patrol, file))
	_is_whole(adopt(patrol.duplicate()))

	var loaded := _saved(patrol, "again.tscn")
	loaded.get_child(0).name = "Renamed"
	loaded.get_child(1).reparent(loaded.get_child(0))
	loaded.get_child(0).get_child(0).owner = loaded
	var moved := _saved(loaded, "moved.tscn")
	equal([moved.gate.guard, moved.posts[1].guard], [moved.get_node("Renamed"), moved.get_node("Renamed/Bo")])

	# A copy goes on referring to a node that was not copied with it.
	patrol.gate.guard = self
	equal(patrol.gate.guard, self)
	var copy: Node = adopt(patrol.duplicate())
	equal([copy.gate.guard, copy.posts[1].guard], [self, copy.get_child(1)])

	_with_freed_nodes()
	_in_another_scene()
	_in_a_resource()


func _with_freed_nodes() -> void:
	var patrol := _patrol()
	patrol.order = "Wait"
	patrol.get_node("Al").free()
	equal([patrol.named, patrol.beats.size()], [{"chief": null}, 2])
	patrol.gate.rounds = 3
	for file: String in ["freed.tscn", "freed.scn"]:
		var loaded := _saved(patrol, file)
		var bo := loaded.get_node("Bo")
		check(loaded.gate.guard == null and loaded.beats[bo][0] == null, "a freed node was kept")
		equal([loaded.gate.rounds, loaded.posts[1].guard, loaded.beats[bo][1]], [3, bo, bo])


func _in_another_scene() -> void:
	var base: PackedScene = load(_save(_patrol(), "base.tscn"))
	var level: Node = adopt(Node.new())
	var patrols: Array[Node] = []
	for index: int in 4:
		patrols.append(_child(level, base.instantiate(), "Patrol%d" % index))
	var outsider := _child(level, Node.new(), "Outsider")
	patrols[1].gate.rounds = 9
	patrols[2].gate.guard = outsider
	patrols[3].gate = {"guard": null, "rounds": 0}
	equal(patrols[2].property_get_revert("gate"), {"guard": patrols[2].get_child(0), "rounds": 2})
	for file: String in ["level.tscn", "level.scn"]:
		var loaded := _saved(level, file)
		equal(loaded.get_child(0).gate, {"guard": loaded.get_node("Patrol0/Al"), "rounds": 2})
		equal(loaded.get_child(1).gate, {"guard": loaded.get_node("Patrol1/Al"), "rounds": 9})
		equal(loaded.get_child(2).gate, {"guard": loaded.get_node("Outsider"), "rounds": 2})
		check(loaded.get_child(3).gate.guard == null and loaded.get_child(3).gate.rounds == 0)


## A resource has no place in a tree to find a node from.
func _in_a_resource() -> void:
	var roster: Resource = compile("(defstruct Post [guard : Node])\n(defgodot-script A :extends Resource :exports ((post : Post)))").new()
	roster.post.guard = self
	var holder := Resource.new()
	holder.set_meta("rosters", [roster])
	equal(ResourceSaver.save(holder, write("holder.res", "")), OK)
	expect_error("`post.guard` holds a node", ":2")


func _patrol() -> Node:
	var patrol: Node = spawn("patrol.tur")
	var al := _child(patrol, Node.new(), "Al")
	var bo := _child(patrol, Node.new(), "Bo")
	patrol.gate = {"guard": al, "rounds": 2}
	patrol.posts = [{}, {"guard": bo}, {"guard": patrol}]
	patrol.guards = [al]
	patrol.order = {"Follow": bo}
	patrol.beats = {al: [bo], bo: [al, bo]}
	patrol.named = {"chief": al}
	return patrol


func _is_whole(patrol: Node) -> void:
	var al := patrol.get_node("Al")
	var bo := patrol.get_node("Bo")
	equal(patrol.gate, {"guard": al, "rounds": 2})
	equal([patrol.posts[0].guard == null, patrol.posts[1].guard, patrol.posts[2].guard], [true, bo, patrol])
	equal([patrol.guards, patrol.order, patrol.named], [[al], {"Follow": bo}, {"chief": al}])
	equal(patrol.beats, {al: [bo], bo: [al, bo]})
	equal(patrol.orders, [&"Bo"])


func _child(root: Node, child: Node, title: String) -> Node:
	child.name = title
	root.add_child(child)
	child.owner = root
	return child


func _save(root: Node, file: String) -> String:
	var scene := PackedScene.new()
	var path := write(file, "")
	equal([scene.pack(root), ResourceSaver.save(scene, path)], [OK, OK])
	return path


func _saved(root: Node, file: String) -> Node:
	return adopt(load(_save(root, file)).instantiate())
