## GDScript has no generators; a custom iterator is its nearest idiom.
extends Node


class Squares:
	var count: int

	func _init(n: int) -> void:
		count = n

	func _iter_init(state: Array) -> bool:
		state[0] = 0
		return count > 0

	func _iter_next(state: Array) -> bool:
		state[0] += 1
		return state[0] < count

	func _iter_get(i: Variant) -> int:
		return i * i


func run(n: int) -> int:
	var total := 0
	for square: int in Squares.new(n):
		total += square % 1000
	return total
