extends Case
## Closures and waiting tasks go on in the version that made them.

signal wake

const SOURCE := """(defgodot-script A :extends Node :fields ((n : int 1))
  (defn closure [] : Callable (fn [] : int (+ n %d)))
  (defn wait [wake : Signal] : int (await wake) (+ n %d)))"""


func run() -> void:
	var script := compile(SOURCE % [10, 10])
	var node: Node = adopt(script.new())
	var closure: Callable = node.closure()
	var task: Variant = node.wait(wake)
	script.source_code = SOURCE % [20, 20]
	equal(script.reload(true), OK)
	equal([closure.call(), node.closure().call()], [11, 21])
	wake.emit.call_deferred()
	equal(await task, 11)
