extends Node2D

signal damaged(amount: int, left: int)
signal died

var health := 100
var armor := 2


func take_damage(amount: int) -> void:
	var dealt := maxi(amount - armor, 1)
	health -= dealt
	damaged.emit(dealt, health)
	if health <= 0:
		health = 100
		died.emit()
