extends Node


class Body:
	var x: float
	var y: float
	var z: float
	var vx: float
	var vy: float
	var vz: float
	var mass: float


func advance(bodies: Array[Body], dt: float) -> void:
	for i in bodies.size():
		var a := bodies[i]
		for j in range(i + 1, bodies.size()):
			var b := bodies[j]
			var dx := a.x - b.x
			var dy := a.y - b.y
			var dz := a.z - b.z
			var squared := dx * dx + dy * dy + dz * dz + 0.5
			var pull := dt / (squared * sqrt(squared))
			a.vx -= dx * b.mass * pull
			a.vy -= dy * b.mass * pull
			a.vz -= dz * b.mass * pull
			b.vx += dx * a.mass * pull
			b.vy += dy * a.mass * pull
			b.vz += dz * a.mass * pull
	for body in bodies:
		body.x += dt * body.vx
		body.y += dt * body.vy
		body.z += dt * body.vz


func run(n: int) -> float:
	var bodies: Array[Body] = []
	for i in 8:
		var body := Body.new()
		body.x = i
		body.y = 0.1 * i * i
		body.z = 4.0 - i
		body.vy = 0.1 * i
		body.mass = 1.0 + i
		bodies.append(body)
	for step in n:
		advance(bodies, 0.0001)
	var energy := 0.0
	for b in bodies:
		energy += b.mass * (b.vx * b.vx + b.vy * b.vy + b.vz * b.vz)
	return energy
