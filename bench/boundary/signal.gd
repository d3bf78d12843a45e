extends Node

signal hit(damage: int)

var total := 0


func _ready() -> void:
	hit.connect(on_hit)


func on_hit(damage: int) -> void:
	total += damage


func run(n: int) -> int:
	total = 0
	for i in n:
		hit.emit(i)
	return total
