extends Case
## Null, freed and wrongly typed objects are errors wherever they come from.

const SOURCE := """(defgodot-script Keeper :extends Node :fields ((count : int) (friend : Keeper))
  (defn take [thing : Variant] : float (.rotation (:: thing Node2D)))
  (defn first [things : Array] : float (let [node : Node2D (at things 0)] node.rotation))
  (defn result [make : Callable] : float (let [node : Node2D (make.call)] node.rotation))
  (defn poke [] : int (inc! friend.count) friend.count)
  (defn adopt [things : (Array Node)] (add-child (at things 0)))
  (defn scene [] : cstr (let [label : Label $Child] label.text)))"""


func run() -> void:
	var script := compile(SOURCE)
	var keeper: Node = adopt(script.new())
	var gone := Node2D.new()
	var holder := [null, gone, self, 7]
	var nodes: Array[Node] = [gone]
	gone.free()
	for index: int in holder.size():
		var cause: String = ["null", "freed", "expected Node2D", "expected Node2D"][index]
		keeper.callv("take", holder.slice(index, index + 1))
		expect_error(cause, ".tur:2")
		keeper.first(holder.slice(index))
		expect_error(cause, ".tur:3")
		keeper.result(holder.get.bind(index))
		expect_error(cause, ".tur:4")
	keeper.adopt(nodes)
	expect_error("freed", ".tur:6")

	keeper.friend = adopt(script.new())
	equal(keeper.poke(), 1)
	keeper.friend.set_script(compile('(defgodot-script Other :extends Node :fields ((word : cstr "a")))'))
	keeper.poke()
	expect_error("does not run the script", ".tur:5")
	keeper.friend.free()
	keeper.poke()
	expect_error("freed", ".tur:5")

	keeper.scene()
	expect_error("Node not found")
	expect_error("null", ".tur:7")
	var child := Node.new()
	child.name = "Child"
	keeper.add_child(child)
	keeper.scene()
	expect_error("expected Label", ".tur:7")
