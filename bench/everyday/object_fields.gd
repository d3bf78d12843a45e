extends Node2D

const Item := preload("parts/item.gd")

var items: Array[Item] = []


func _ready() -> void:
	for i in 60:
		items.append(Item.new("item %d" % i, 3 + i % 11, 0.25 * (i % 7)))


func carried_weight() -> float:
	var weight := 0.0
	for item in items:
		if not item.equipped:
			weight += item.weight * item.count
	return weight


func trade(day: int) -> int:
	var gold := 0
	for i in items.size():
		items[i].restock((day + i) % 5 - 2)
		items[i].equipped = items[i].count > 2
		gold += items[i].worth()
	return gold


func run(n: int) -> int:
	var total := 0
	for day in n:
		total += trade(day) + int(carried_weight())
	return total
