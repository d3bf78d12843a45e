extends Case
## A type that gains or loses its `Drop` in a reload changes its layout, and so is a new type.

const SOURCE := """(defstruct Key [id : int])
(defstruct Ring [key : Key])
%s
(defgodot-script Keeper :extends Node :fields ((ring : Ring (Ring (Key 1))))
  (defn swap [id : int] : int
    (set! ring (Ring (Key id)))
    ring.key.id))"""
const DROP := """(definstance Drop [Key] (drop [key] (when (> key.id 1) (print "lost " key.id))))"""


func run() -> void:
	var script: Script = load(write("keeper.tur", SOURCE % ""))
	var keeper: Node = adopt(script.new())
	equal(keeper.swap(2), 2)

	script.source_code = SOURCE % DROP
	equal(script.reload(true), OK)
	expect_error("`ring` has changed its type")
	equal(keeper.swap(3), 3)
	equal(keeper.swap(0), 0)
	expect_output(["lost 3"])

	script.source_code = SOURCE % ""
	equal(script.reload(true), OK)
	expect_error("`ring` has changed its type")
	equal(keeper.swap(4), 4)
	equal(keeper.swap(5), 5)
	expect_output([])
