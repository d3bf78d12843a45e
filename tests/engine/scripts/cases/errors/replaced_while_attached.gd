extends Case
## The engine would lose the instance of a script that `_init` puts in its own place.


func run() -> void:
	var node: Node = adopt(Node.new())
	node.set_meta("heir", compile("""(defgodot-script Heir :extends Node
  (defn _init [] (set-meta "later" (fn [] (print (get-name))))))"""))
	node.set_script(compile("""(defgodot-script Fickle :extends Node
  (defn _init [] (set-script (get-meta "heir"))))"""))
	expect_error("cannot be replaced while it is being attached", ".tur:2")
	check(node.get_script() == null)
	check(not (node.get_meta("later") as Callable).is_valid())
