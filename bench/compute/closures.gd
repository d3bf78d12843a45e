extends Node


func stage(scale: int, offset: int) -> Callable:
	return func(x: int) -> int: return (x * scale + offset) & 65535


func run(n: int) -> int:
	var total := 0
	for i in n:
		var stages: Array[Callable] = []
		for k in 8:
			stages.append(stage(k + 3, i))
		for start in 100:
			var x := start
			for f in stages:
				x = f.call(x)
			total += x
	return total
