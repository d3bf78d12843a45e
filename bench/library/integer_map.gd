extends Node


func run(n: int) -> int:
	var counts: Dictionary[int, int] = {}
	var state := 1
	for i in n:
		state = state * 48271 % 2147483647
		var key := state % 5000
		if counts.has(key):
			counts[key] += 1
		else:
			counts[key] = 1
	return counts.size() + counts[42]
