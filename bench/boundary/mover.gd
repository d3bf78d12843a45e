extends Node2D

@export var speed := 120.0
var heading := Vector2(0.8, 0.6)
var bounces := 0


func _process(delta: float) -> void:
	var next := position + heading * (speed * delta)
	if next.x < 0.0 or next.x > 640.0:
		heading.x = -heading.x
		bounces += 1
	position = next
