extends Node2D
## A guard's state machine, driven by signals, a timer, a tween and deferred calls.

signal entered(state: int)
signal alarmed(at: Vector2, level: int)

enum State { IDLE, WALK, CHASE }

var state := State.IDLE
var target := Vector2.ZERO


func enter(next: State) -> void:
	if next != state:
		state = next
		entered.emit(state)


func step(delta: float) -> void:
	match state:
		State.IDLE:
			enter(State.WALK)
		State.WALK:
			position += Vector2.RIGHT.rotated(rotation) * 37.0 * delta
			rotation = lerp_angle(rotation, 2.0, 0.3)
		State.CHASE:
			position = position.move_toward(target, 90.0 * delta)
			if position.distance_to(target) < 0.5:
				enter(State.IDLE)


func on_alarm(at: Vector2, level: int, who: String) -> void:
	print(who, " hears ", level)
	target = at
	enter(State.CHASE)


func watch(name_given: String) -> int:
	var seen: int = await entered
	print(name_given, " saw ", seen)
	await get_tree().process_frame
	return seen * 10


func play() -> void:
	entered.connect(func(now: int) -> void: print("entered ", now))
	alarmed.connect(on_alarm.bind("once"), CONNECT_ONE_SHOT)
	alarmed.connect(func(_at: Vector2, level: int) -> void: print("later ", level), CONNECT_DEFERRED)
	watch("first")
	for tick: int in 9:
		if tick == 4 or tick == 7:
			alarmed.emit(Vector2(20, -11), tick)
		step(1.0 / 7)
		print(tick, " ", state, " ", position, " ", var_to_str(rotation))
	enter.call_deferred(State.CHASE if state != State.CHASE else State.WALK)
	print("got ", await watch("second"))

	var timer := Timer.new()
	timer.wait_time = 0.01
	add_child(timer)
	timer.start()
	for beat: int in 2:
		await timer.timeout
		print("beat ", beat)
	timer.queue_free()
	var tween := create_tween()
	tween.tween_property(self, "position:x", 64.0, 0.02)
	tween.tween_callback(func() -> void: print("arrived ", int(position.x)))
	await tween.finished
	# One slow frame can hold the whole tween, and the timer is freed only at its end.
	await get_tree().process_frame
	print(is_instance_valid(timer), " ", get_child_count(), " ", alarmed.get_connections().size())
	print("end")
