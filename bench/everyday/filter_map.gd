extends Node2D

const Item := preload("parts/item.gd")

var stock: Array[Item] = []


func _ready() -> void:
	for i in 40:
		stock.append(Item.new("item %d" % i, i * 31 % 53, 0.5 * (i % 9)))


func bill(budget: int) -> int:
	var affordable := stock.filter(func(item: Item) -> bool: return item.price <= budget)
	if not affordable.any(func(item: Item) -> bool: return item.weight > 3.0):
		return 0
	var prices := affordable.map(func(item: Item) -> int: return item.worth())
	return prices.reduce(func(sum: int, price: int) -> int: return sum + price, 0)


func run(n: int) -> int:
	var total := 0
	for i in n:
		total += bill(i % 60)
	return total
