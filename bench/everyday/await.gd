extends Node2D

signal turn_started(number: int)

var damage := 0


func wind_up(turns: int) -> int:
	var charge := 0
	for i in turns:
		var number: int = await turn_started
		charge += number % 5
	return charge


func attack(turns: int) -> void:
	var charge := await wind_up(turns)
	damage += charge
	await turn_started
	damage += 1


func run(n: int) -> int:
	for battle in n:
		for fighter in 8:
			attack(1 + fighter % 3)
		for turn in 4:
			turn_started.emit(battle + turn)
	return damage
