extends Node


func separation(birds: PackedVector3Array, bird: Vector3) -> Vector3:
	var push := Vector3.ZERO
	for other in birds:
		var away := bird - other
		var squared := away.dot(away)
		if squared < 400.0:
			push += away * (1.0 / (squared + 1.0))
	return push


func run(n: int) -> float:
	var birds := PackedVector3Array()
	for i in 200:
		birds.append(Vector3(i % 7, i % 11, i % 13))
	for step in n:
		for i in birds.size():
			birds[i] += separation(birds, birds[i]) * 0.001
	var total := 0.0
	for bird in birds:
		total += bird.length()
	return total
