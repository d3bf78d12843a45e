extends Case
## An effect's handler lasts through an `await`, but is not seen from a task or a call from the engine.

signal wake


func run() -> void:
	var node: Node = adopt(compile("""(defeffect Ask [] : int)
(defn ask-later [wake : Signal] : int (await wake) (perform (Ask)))
(defgodot-script Asker :extends Node
  (defn ask [] : int (perform (Ask)))
  (defn task [wake : Signal] (print (perform (Ask))) (await wake))
  (defn direct [] : int (handle (ask) (Ask [] k) (resume k 7)))
  (defn waiting [wake : Signal] : int (handle (ask-later wake) (Ask [] k) (resume k 8)))
  (defn by-engine [] : int (handle (:: (call "ask") int) (Ask [] k) (resume k 9)))
  (defn by-task [wake : Signal] : int (handle (do (task wake) 0) (Ask [] k) (resume k 10))))""").new())
	equal(node.direct(), 7)
	wake.emit.call_deferred()
	equal(await node.waiting(wake), 8)
	equal(node.by_engine(), 0)
	expect_error("Ask", ".tur:4")
	node.by_task(wake)
	expect_error("Ask", ".tur:5")
	expect_output([])
