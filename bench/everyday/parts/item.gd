extends RefCounted

var title: String
var price: int
var weight: float
var count := 1
var equipped := false


func _init(new_title: String, new_price: int, new_weight: float) -> void:
	title = new_title
	price = new_price
	weight = new_weight


func worth() -> int:
	return price * count


func restock(amount: int) -> void:
	count = clampi(count + amount, 0, 99)
