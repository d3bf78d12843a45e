extends Case
## A cancelled task's defers run, and never meet a half-destroyed object.


func run() -> void:
	var script := compile("""(defgodot-script Watcher :extends Node
  (defn watch [other : Node]
    (defer (println (str "valid " (is-instance-valid other))))
    (await other.renamed)))""")
	var watcher: Node = script.new()
	var other := Node.new()
	watcher.watch(other)
	other.free()
	await frames(2)
	expect_output(["valid false"])
	watcher.watch(self)
	watcher.free()
	expect_output(["valid true"])
