extends Node2D

signal struck(damage: int)
signal died

enum State { CHASE, ATTACK, STUNNED }

const CELL := 32.0

@export var speed := 80.0
var player: Node2D
var cells: Dictionary[Vector2i, Array]
var state := State.CHASE
var velocity := Vector2.ZERO
var health := 12
var timer := 0.0
@onready var sprite: Sprite2D = $Sprite


func _process(delta: float) -> void:
	timer -= delta
	match state:
		State.CHASE:
			chase(delta)
		State.ATTACK:
			if timer <= 0.0:
				struck.emit(2)
				state = State.CHASE
		State.STUNNED:
			sprite.modulate.a = 0.5 if timer > 0.0 else 1.0
			if timer <= 0.0:
				state = State.CHASE


func chase(delta: float) -> void:
	var wanted := position.direction_to(player.position) * speed + separation() * 40.0
	velocity = velocity.lerp(wanted, delta * 6.0)
	position += velocity * delta
	sprite.flip_h = velocity.x < 0.0
	if position.distance_to(player.position) < 60.0:
		state = State.ATTACK
		timer = 0.05


func separation() -> Vector2:
	var push := Vector2.ZERO
	var home := cell()
	for y in range(-1, 2):
		for x in range(-1, 2):
			var key := home + Vector2i(x, y)
			if not cells.has(key):
				continue
			for other: Node2D in cells[key]:
				var away := position - other.position
				if other != self and away.length_squared() < CELL * CELL:
					push += away.normalized()
	return push


func cell() -> Vector2i:
	return Vector2i((position / CELL).floor())


func take_damage(amount: int) -> void:
	health -= amount
	if health <= 0:
		health = 12
		position *= 4.0
		state = State.STUNNED
		timer = 0.1
		died.emit()
