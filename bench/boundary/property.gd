extends Node2D


func run(n: int) -> float:
	position = Vector2.ZERO
	for i in n:
		position += Vector2(1.0, 0.5)
	return position.x
