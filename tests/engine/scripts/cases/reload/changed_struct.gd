extends Case
## A changed struct is a new type: what held it keeps each field that fits, or else starts afresh with a warning.

const SOURCE := """(defstruct Purse [%s coins : int])
(defstruct Badge [title : cstr])
(defgodot-script A :extends Node :fields ((purse : Purse) (purses : (Vec Purse)) (badge : Badge))
  (defn fill [] (set! purse.coins 5) (vec-push! purses purse) (set! badge.title "knight"))
  (defn state [] : Array [purse.coins (len purses) badge.title %d]))"""


func run() -> void:
	var script := compile(SOURCE % ["", 1])
	var node: Node = adopt(script.new())
	node.fill()
	script.source_code = SOURCE % ["", 2]
	equal(script.reload(true), OK)
	equal(node.state(), [5, 1, "knight", 2])

	script.source_code = SOURCE % ["owner : cstr", 3]
	equal(script.reload(true), OK)
	equal(node.state(), [5, 1, "knight", 3])

	script.source_code = SOURCE % ["key : (Result int int)", 3]
	equal(script.reload(true), OK)
	equal(node.state(), [5, 1, "knight", 3])

	script.source_code = SOURCE % ["key : (fn [] int)", 3]
	equal(script.reload(true), OK)
	expect_error("purses")
	expect_error("purse")
	equal(node.state(), [0, 0, "knight", 3])
	node.fill()
	equal(node.state(), [5, 1, "knight", 3])
