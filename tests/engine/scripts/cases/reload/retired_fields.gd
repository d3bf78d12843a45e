extends Case
## Closures and tasks from before a field's type changed go on sharing it, or their write is an error.

signal wake

const SOURCE := """(defstruct Jar [beans : int])
(defgodot-script A :extends Node
  :exports ((jars : (Vec Jar)))
  :fields ((depth : int 1) (jar : Jar (Jar 1)))
  (defn digger [] : Callable (fn [] : int (inc! depth) (floori depth)))
  (defn filler [] : Callable (fn [] (inc! jar.beans) (vec-push! jars jar)))
  (defn later [wake : Signal] (await wake) (mul! depth 10))
  (defn halve [] (div! depth 2))
  (defn look [] : cstr (inspect jar)))"""


func run() -> void:
	var script := compile(SOURCE)
	var node: Node = adopt(script.new())
	var dig: Callable = node.digger()
	var fill: Callable = node.filler()
	node.later(wake)
	var after := SOURCE.replace("depth : int 1", "depth : float 1.0").replace("beans : int", "beans : int lid : bool")
	script.source_code = after.replace("(Jar 1)", "(Jar 1 true)")
	equal(script.reload(true), OK)

	dig.call()
	wake.emit()
	equal(node.depth, 20.0)
	node.halve()
	equal([dig.call(), node.depth], [11, 11.0])
	node.depth = 4.0
	equal([dig.call(), node.depth], [5, 5.0])
	fill.call()
	equal(node.jars, [{"beans": 2, "lid": false}])
	check("2" in node.look() and "true" in node.look(), node.look())

	node.halve()
	dig.call()
	await frames(2)
	expect_error("`depth` was changed by a closure or task", ":4")
	equal(node.depth, 2.5)

	script.source_code = SOURCE
	node.depth = 7.0
	equal(script.reload(true), OK)
	equal([dig.call(), node.depth], [8, 8])
