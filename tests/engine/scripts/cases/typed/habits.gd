extends Case
## What people who come from GDScript write.

const SOURCE := """(defgodot-script Habits :extends Node :signals ((rang (times : int)))
  (defn ring-later [] (rang.emit.call-deferred 2) (print (await rang)))
  (defn by-name []
    (print (.is-valid (Callable self "by-name")) (.get-name (Signal self "tree-exited"))))
  (defn keys [hit : Dictionary]
    (set! hit.depth (+ hit.depth 1))
    (set! hit.position.x 5)
    (print hit.collider-id (hit.size)))
  (defn maybe [path : NodePath] : bool
    (let [found : (Option Node) (get-node-or-null path)] (some? found)))
  (defn unread [] : bool
    (let [items [1 2]] (.contains (var-to-str [(reference items)]) "TurmericValue")))
  (defn miscall [] (call "maybe")))"""


func run() -> void:
	var habits: Node = adopt(compile(SOURCE).new())
	await habits.ring_later()
	habits.by_name()
	var hit := {"depth": 1, "position": Vector2.ONE, "collider_id": 7}
	habits.keys(hit)
	expect_output(["2", "truetree_exited", "73"])
	equal(hit, {"depth": 2, "position": Vector2(5, 1), "collider_id": 7})
	equal([habits.maybe("."), habits.maybe("Nobody"), habits.unread()], [true, false, true])
	habits.miscall()
	expect_error("`maybe` takes at least 1 argument, but was given 0", ".tur:13")
