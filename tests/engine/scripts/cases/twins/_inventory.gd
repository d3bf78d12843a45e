extends Node
## A bag of stacks that is filled, sorted, copied, saved and loaded.

signal changed(item: String, count: int)

const STACK := 20
const PRICES := {"rope": 7, "torch": 3, "gem": 250, "arrow": 1}

var stock: Dictionary[String, int] = {}
var history: Array[String] = []
var gold := 100:
	set(value):
		gold = clampi(value, 0, 999)
		history.append("gold %d" % gold)


func add(item: String, count: int) -> int:
	var taken := mini(count, STACK - stock.get(item, 0))
	stock[item] = stock.get(item, 0) + taken
	changed.emit(item, stock[item])
	return count - taken


func sell(item: String, count: int) -> bool:
	if item not in stock or stock[item] < count:
		return false
	stock[item] -= count
	gold += PRICES[item] * count * 2 / 3
	if stock[item] == 0:
		stock.erase(item)
	return true


func play() -> void:
	changed.connect(func(item: String, count: int) -> void: print(item, " x", count))
	print(add("rope", 5), " ", add("arrow", 35), " ", add("gem", 9), " ", add("rope", 17))
	print(sell("gem", 9), sell("gem", 1), sell("arrow", 7), " ", gold, " ", history)
	add("gem", 1)
	print(stock, " ", stock.keys(), " ", stock.size())

	var names: Array[String] = stock.keys()
	names.sort_custom(func(a: String, b: String) -> bool: return PRICES[a] * stock[a] > PRICES[b] * stock[b])
	print(names, " ", names.find("rope"), " ", names.find("map"), " ", names.slice(-2))
	print(names.map(func(item: String) -> int: return stock[item]).reduce(func(sum: int, n: int) -> int: return sum + n, 0))

	var state := {"bag": stock, "seen": [[1, 2], [3]], "at": Vector2i(3, 4)}
	var shallow := state.duplicate()
	var deep := state.duplicate(true)
	state.seen[0].append(9)
	state.at.x += 1
	stock["rope"] = 0
	print(state, "\n", shallow, "\n", deep)
	print(state == shallow, " ", state.seen == shallow.seen, " ", deep.bag == stock)

	var loaded: Dictionary = JSON.parse_string(JSON.stringify({"bag": stock, "gold": gold}))
	var restored: int = loaded.gold
	print(restored / 2, " ", loaded.bag.arrow == 13, " ", var_to_str(loaded.bag.arrow / 2), " ", loaded.get("keys"))
	print(bytes_to_var(var_to_bytes(state)) == state)
	print("end")
