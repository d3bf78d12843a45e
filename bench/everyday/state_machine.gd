extends Node2D

enum State { IDLE, CHASE, ATTACK, FLEE }

var state := State.IDLE
var animation := &"idle"
var timer := 0.0
var gap := 100.0
var stamina := 3


func enter(next: State, clip: StringName) -> void:
	state = next
	animation = clip
	timer = 0.0


func think(delta: float) -> void:
	timer += delta
	match state:
		State.IDLE:
			if timer > 0.5:
				enter(State.CHASE, &"run")
		State.CHASE:
			gap = move_toward(gap, 0.0, 120.0 * delta)
			if gap < 10.0:
				enter(State.ATTACK, &"swing")
		State.ATTACK:
			if timer > 0.3:
				stamina -= 1
				if stamina > 0:
					enter(State.CHASE, &"run")
				else:
					enter(State.FLEE, &"limp")
		State.FLEE:
			gap += 60.0 * delta
			if gap > 100.0:
				stamina = 3
				enter(State.IDLE, &"idle")


func loudness() -> int:
	match animation:
		&"run":
			return 3
		&"swing":
			return 5
		&"limp":
			return 1
		_:
			return 0


func run(n: int) -> int:
	var total := 0
	for i in n:
		think(1.0 / 64.0)
		total += loudness()
	return total
