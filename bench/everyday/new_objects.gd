extends Node2D

const Item := preload("parts/item.gd")

var best: Item


func roll_loot(level: int) -> Item:
	if level % 4 == 0:
		return Item.new("gem", 50 + level % 37, 0.1)
	return Item.new("arrow", 1 + level % 5, 0.5)


func run(n: int) -> int:
	var total := 0
	for i in n:
		var item := roll_loot(i)
		if not best or item.price > best.price:
			best = item
		total += item.worth()
	return total + best.price
