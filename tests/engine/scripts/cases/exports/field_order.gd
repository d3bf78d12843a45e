extends Case
## No field is read before it has its first value, and one added by a reload gets that value.

const SOURCE := """(defgodot-script A :extends Node
  :onready ((children : int (+ base (get-child-count))) %s)
  :fields ((later : (fn [] int) (fn [] base)) (base : int 10)))"""


func run() -> void:
	refuse("(defgodot-script A\n:exports ((area : int (* 2 side)))\n:fields ((side : int 3)))", "`side` has no value yet", 2)
	refuse("(defgodot-script A :extends Node :onready ((n : int 1))\n:fields ((m : int n)))", "`n` has no value yet", 2)
	refuse("(defgodot-script A :fields ((n : int (+ n 1))))", "`n` has no value yet", 1)
	refuse("(defgodot-script A :fields ((area (outer)) (side : int 3))\n(defn outer [] (* 2 (inner)))\n(defn inner [] side))", "`side` has no value yet", 3)
	var base := write("base.tur", "(defgodot-script B :fields ((size : int (measure))) (defn measure [] : int 1))")
	refuse('(defgodot-script A :extends "%s" :fields ((side : int 3))\n(defn measure [] : int side))' % base, "`side` has no value yet", 2)
	var careful := compile("""(defgodot-script A :fields ((first : int (pick true)) (count : int 0) (second : int 5))
  (defn pick [early : bool] : int (when early (return (+ count 1))) second))""")
	equal(careful.new().first, 1)

	var script := compile(SOURCE % "")
	var ready_node: Node = adopt(script.new())
	var waiting: Node = script.new()
	script.source_code = SOURCE % "(twice : int (* 2 children))"
	equal(script.reload(true), OK)
	equal([ready_node.twice, waiting.twice], [20, 0])
	equal(adopt(waiting).twice, 20)
