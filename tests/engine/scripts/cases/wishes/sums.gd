extends Case
## A state machine whose states carry data, and whose missing case is named.

const SOURCE := """(defdata State (Idle) (Chasing [prey : Node2D]) (Stunned [seconds : float]))
(defgodot-script Wolf :extends Node2D :fields ((state : State))
  (defn spot [prey : Node2D] (set! state (Chasing prey)))
  (defn step [delta : float] : cstr
    (match state
      (Idle) "idle"
      %s
      (Chasing prey) (do (set! position prey.position) (set! state (Stunned 1.5)) "caught"))))"""
const STUNNED := '(Stunned left) (do (set! state (if (> left delta) (Stunned (- left delta)) (Idle))) "dazed")'


func run() -> void:
	var wolf: Node2D = adopt(compile(SOURCE % STUNNED).new())
	var hare: Node2D = adopt(Node2D.new())
	hare.position = Vector2(3, 4)
	equal(wolf.step(1), "idle")
	wolf.spot(hare)
	equal([1, 1, 1, 1].map(wolf.step), ["caught", "dazed", "dazed", "idle"])
	equal(wolf.position, hare.position)
	refuse(SOURCE % "", "Stunned", 5)
