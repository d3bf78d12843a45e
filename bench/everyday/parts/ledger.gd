## A manager that stays in GDScript on every side.
extends Node

var score := 0
var combo := 1


func add_score(points: int) -> void:
	score += points * combo


func is_unlocked(level: int) -> bool:
	return level * 1000 <= score


func spawn_point(index: int) -> Vector2:
	return Vector2(index % 16, combo) * 32.0
