extends Node2D

var health := 30


func take_damage(amount: int) -> void:
	health = wrapi(health - amount, 0, 30)


func interact(strength: int) -> int:
	return health + strength
