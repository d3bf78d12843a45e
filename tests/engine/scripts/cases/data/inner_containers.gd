extends Case
## The engine's containers inside Turmeric's, where their stored form is a container of another sort.

const SOURCE := """(defstruct Shelves [tables : (Vec Dictionary) rows : (MutableMap cstr Array)])
(defgodot-script Stocktaker :extends RefCounted
  (defn wrapped [] : Variant
    (to-data (pair (Some (Some (mutmap-of 1 2))) (Some (Some (mutmap-of :Some 2))))))
  (defn again [table : Dictionary row : Array] : Array
    (let [back (ok-val (from-data Shelves (to-data (Shelves [table] (mutmap-of "top" row)))))]
      [(at back.tables 0) (at back.rows "top")])))"""


func run() -> void:
	var fades: Array[Gradient] = [load(beside("dusk.tres"))]
	equal(compile(SOURCE).new().again({"$cash": 1}, fades), [{"$cash": 1}, fades])
	equal(compile(SOURCE).new().wrapped(), [{1: 2}, {"Some": {&"Some": 2}}])
