extends Case
## In a plain function, `await` suspends the callers up to the nearest task or call from the engine.

signal wake(n: int)
signal pair(n: int, word: String)


func run() -> void:
	var node: Node = adopt(compile("""
(defn next-number [wake : Signal] : int (await wake))
(defn two-numbers [wake : Signal] : int (+ (* 10 (next-number wake)) (next-number wake)))
(defgodot-script Patient :extends Node
  (defn entry [wake : Signal] : int (two-numbers wake))
  (defn task [wake : Signal] (print "task " (two-numbers wake)) (await wake) (print "task ends"))
  (defn caller [wake : Signal] (task wake) (print "caller goes on"))
  (defn both [pair : Signal] : Variant (await pair)))""").new())
	wake.emit.call_deferred(4)
	wake.emit.call_deferred(2)
	equal(await node.entry(wake), 42)

	await frames()
	node.caller(wake)
	expect_output(["caller goes on"])
	wake.emit(1)
	expect_output([])
	wake.emit(2)
	expect_output(["task 12"])
	wake.emit(0)
	expect_output(["task ends"])

	pair.emit.call_deferred(1, "one")
	equal(await node.both(pair), [1, "one"])
