extends Case
## A node may be freed, and its script reloaded or dropped, while one of its methods runs.

const SOURCE := """(defgodot-script Doomed :extends Node2D :fields ((words : (Array cstr) ["a"]))
  (defn outlive [action : Callable] : int
    (action.call)
    (set! position.x 1.0)
    %d)
  (defn relay [other : Doomed action : Callable] : int (other.outlive action)))"""


func run() -> void:
	var script := compile(SOURCE % 1)
	var node: Node = adopt(script.new())
	var other: Node = adopt(script.new())
	equal(node.relay(other, func() -> void: other.free()), 0)
	expect_error("freed", ".tur:4")

	var reload := func() -> void:
		for version in [2, 3]:
			script.source_code = SOURCE % version
			script.reload(true)
	equal(node.outlive(reload), 1)
	equal(node.outlive(func() -> void: pass), 3)

	var lone: Node = adopt(compile(SOURCE % 4).new())
	equal(lone.outlive(func() -> void: lone.set_script(null)), 4)
	equal(lone.position.x, 1.0)
