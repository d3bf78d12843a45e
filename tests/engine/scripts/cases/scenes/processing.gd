extends Case


func run() -> void:
	var mover: Node2D = adopt(compile("""
(defgodot-script Mover :extends Node2D :fields ((ticks : int) (key : int))
  (defn _process [delta : float] (inc! position.x 1.0))
  (defn _physics-process [delta : float] (inc! ticks))
  (defn _input [event : InputEvent] (set! key (.keycode (cast event InputEventKey)))))
""").new())
	await frames()
	var start := mover.position.x
	await frames(3)
	equal(mover.position.x, start + 3)
	await get_tree().physics_frame
	await get_tree().physics_frame
	check(mover.ticks >= 1)
	var event := InputEventKey.new()
	event.keycode = KEY_K
	get_viewport().push_input(event)
	equal(mover.key, KEY_K)
