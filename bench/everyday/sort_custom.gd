extends Node2D

const Item := preload("parts/item.gd")

var items: Array[Item] = []
var spots: Array[Vector2] = []


func _ready() -> void:
	for i in 50:
		items.append(Item.new("item %d" % (i * 17 % 50), i * 31 % 53, 1.0))
		spots.append(Vector2(i * 37 % 101, i * 59 % 103))


func by_title(a: Item, b: Item) -> bool:
	return a.title < b.title


func run(n: int) -> int:
	var total := 0
	for i in n:
		items.sort_custom(func(a: Item, b: Item) -> bool: return a.price > b.price)
		total += items[i % 50].price
		items.sort_custom(by_title)
		total += items[i % 50].price
		var from := Vector2(i * 41 % 100, i * 23 % 100)
		spots.sort_custom(
			func(a: Vector2, b: Vector2) -> bool:
				return a.distance_squared_to(from) < b.distance_squared_to(from)
		)
		total += int(spots[0].x)
	return total
