extends Node2D

var velocity := Vector2.ZERO
var shots := 0


func _ready() -> void:
	Input.action_press(&"ui_right")


func _exit_tree() -> void:
	Input.action_release(&"ui_right")


func read_input(delta: float) -> void:
	var direction := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	var speed := 300.0 if Input.is_key_pressed(KEY_SHIFT) else 200.0
	velocity = velocity.move_toward(direction * speed, 800.0 * delta)
	if Input.is_action_just_pressed(&"ui_accept"):
		velocity.y = -400.0
	if not Input.is_action_pressed(&"ui_cancel"):
		shots += 1


func run(n: int) -> int:
	for i in n:
		read_input(1.0 / 64.0)
	return shots + int(velocity.x)
