extends Node2D

var velocity := Vector2.RIGHT
var goal := Vector2(300, 200)
var wander := 0.0
var arrivals := 0
var rng := RandomNumberGenerator.new()


func steer(delta: float) -> void:
	wander += rng.randf_range(-0.3, 0.3)
	var wanted := position.direction_to(goal).rotated(sin(wander) * 0.5) * 180.0
	velocity = velocity.lerp(wanted, delta * 5.0).limit_length(160.0)
	rotation = lerp_angle(rotation, velocity.angle(), 0.2)
	position += velocity * delta
	if position.distance_to(goal) < 24.0:
		var angle := rng.randf() * TAU
		goal = Vector2(cos(angle), sin(angle)) * rng.randi_range(100, 400)
		arrivals += 1


func run(n: int) -> int:
	rng.seed = 7
	for i in n:
		steer(1.0 / 64.0)
	return arrivals * 1000 + int(position.length())
