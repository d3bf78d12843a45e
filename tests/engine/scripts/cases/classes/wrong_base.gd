extends Case
## A script is refused by an object that is not of the class it extends.


func run() -> void:
	var node: Node = adopt(Node.new())
	node.set_script(compile("(defgodot-script Flat :extends Node2D (defn x [] : float position.x))"))
	expect_error("Node2D")
	check(not node.has_method("x"))
