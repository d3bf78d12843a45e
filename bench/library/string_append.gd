extends Node


func run(n: int) -> int:
	var total := 0
	for round_number in n:
		var text := ""
		for i in 2000:
			text += "tick " if i % 3 == 0 else "tock, "
		total += text.length()
	return total
