extends Node2D

const SIDES: Array[Vector2i] = [Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN]

var heat: Dictionary[Vector2i, int] = {}


func spread() -> void:
	var next: Dictionary[Vector2i, int] = {}
	for cell in heat:
		var level := heat[cell]
		if level <= 1:
			continue
		for side in SIDES:
			var beside := cell + side
			if not next.has(beside) or next[beside] < level - 1:
				next[beside] = level - 1
	heat = next


func run(n: int) -> int:
	var total := 0
	for turn in n:
		heat[Vector2i(turn * 7 % 40, turn * 11 % 40)] = 10
		spread()
		heat.erase(Vector2i(20, 20))
		total += heat.size()
	return total
