extends Case
## The engine calls hooks other than a node's usual ones, and uses what they give.


func run() -> void:
	var dial: Control = adopt(compile("""
(defgodot-script Dial :extends Control :exports ((level : int 1))
  (defn _get-minimum-size [] (Vector2 40 30))
  (defn _get-tooltip [point] (str "at " point.x))
  (defn _validate-property [property]
    (when (= (at property "name") "tooltip_text") (set! (at property "usage") PROPERTY_USAGE_STORAGE)))
  (defn _property-can-revert [property] (= property "level"))
  (defn _property-get-revert [property] 5))""").new())
	equal(dial.get_combined_minimum_size(), Vector2(40, 30))
	equal(dial.get_tooltip(Vector2(7, 0)), "at 7")
	var usage := {}
	for property: Dictionary in dial.get_property_list():
		usage[property.name] = property.usage & PROPERTY_USAGE_DEFAULT
	equal([usage.level, usage.tooltip_text], [PROPERTY_USAGE_DEFAULT, PROPERTY_USAGE_STORAGE])
	equal([dial.property_can_revert("level"), dial.property_get_revert("level")], [true, 5])

	var map: AStar2D = compile("""(defgodot-script Toll :extends AStar2D
  (defn _estimate-cost [from to] 0.0)
  (defn _compute-cost [from to] (if (= (+ from to) 2) 100.0 1.0)))""").new()
	for id: int in 3:
		map.add_point(id, Vector2(id, id % 2))
	for ends: Array in [[0, 1], [1, 2], [0, 2]]:
		map.connect_points(ends[0], ends[1])
	equal(map.get_id_path(0, 2), PackedInt64Array([0, 1, 2]))

	var listener: Node = adopt(compile("""(defgodot-script Listener :extends Node
  (defn _shortcut-input [event] (println "shortcut"))
  (defn _unhandled-key-input [event] (println "key"))
  (defn _unhandled-input [event] (println "unhandled")))""").new())
	check(not listener.is_processing() and not listener.is_processing_input())
	get_viewport().push_input(InputEventKey.new())
	expect_output(["shortcut", "key", "unhandled"])
