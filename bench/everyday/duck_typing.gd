extends Node2D

const Target := preload("parts/target.gd")
const Crate := preload("parts/crate.gd")

var touching: Array = []


func _ready() -> void:
	for i in 6:
		touching.append(Target.new())
		touching.append(Crate.new())
		touching.append(Node2D.new())
	for body: Variant in touching:
		add_child(body)


func strike(body: Variant, power: int) -> int:
	var result := 0
	if body.has_method(&"take_damage"):
		body.take_damage(power)
		result += body.health
	if body.has_method(&"interact"):
		result += body.call(&"interact", power)
	return result


func run(n: int) -> int:
	var total := 0
	for i in n:
		for body: Variant in touching:
			total += strike(body, i % 9)
	return total
