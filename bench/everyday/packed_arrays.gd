extends Node2D

const COUNT := 200

var heights := PackedFloat32Array()
var speeds := PackedFloat32Array()


func _ready() -> void:
	heights.resize(COUNT)
	speeds.resize(COUNT)


func ripple() -> void:
	for i in range(1, COUNT - 1):
		var pull := heights[i - 1] + heights[i + 1] - heights[i] * 2.1
		speeds[i] = (speeds[i] + pull * 0.2) * 0.98
	for i in COUNT:
		heights[i] += speeds[i]


func outline() -> PackedVector2Array:
	var points := PackedVector2Array()
	for i in heights.size():
		points.append(Vector2(i * 4.0, heights[i]))
	return points


func run(n: int) -> int:
	var total := 0
	for i in n:
		speeds[1 + i * 37 % (COUNT - 2)] = 12.0
		ripple()
		for point in outline():
			if point.y > 1.0:
				total += 1
	return total
