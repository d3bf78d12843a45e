extends Node2D

const Ledger := preload("parts/ledger.gd")

@onready var ledger: Ledger = $Ledger


func collect(coin: int) -> int:
	ledger.combo = 1 + coin % 3
	ledger.add_score(10)
	if ledger.is_unlocked(coin % 500):
		var point: Vector2 = ledger.spawn_point(coin)
		return int(point.x)
	return 0


func run(n: int) -> int:
	var total := 0
	for i in n:
		total += collect(i)
	return total + ledger.score
