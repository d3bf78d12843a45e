extends Node2D


func run(n: int) -> int:
	var total := 0
	for i in n:
		set_process_priority(i & 7)
		total += get_process_priority()
	return total
