extends Node2D

var bonuses: Array = [3, 1.5, 7, 0.25, 12, 2.0, 5, 0.75]
var history: Array = []


func boosted(base: Variant) -> Variant:
	var value: Variant = base
	for bonus: Variant in bonuses:
		if bonus > 2:
			value += bonus
		else:
			value *= bonus
	return value


func run(n: int) -> int:
	var total: Variant = 0
	for i in n:
		history.append([i, boosted(i % 50)])
		if history.size() > 16:
			var oldest: Variant = history.pop_front()
			total += oldest[1] - oldest[0] % 3
	return int(total)
