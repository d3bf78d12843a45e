extends Node


class Particle:
	var position: Vector2
	var velocity: Vector2


func run(n: int) -> float:
	var particles: Array[Particle] = []
	var target := Vector2(5000.0, 3000.0)
	for i in 1000:
		var p := Particle.new()
		p.position = Vector2(i, i % 37)
		particles.append(p)
	for step in n:
		for p in particles:
			var wanted := (target - p.position).normalized() * 40.0
			p.velocity += (wanted - p.velocity) * 0.1
			p.position += p.velocity * 0.016
	var total := 0.0
	for p in particles:
		total += p.position.length()
	return total
