extends Node2D

var health := 0
var pushed := Vector2.ZERO


func make_hit(power: int) -> Dictionary:
	return {
		"damage": power % 20, "critical": power % 7 == 0, "element": "fire", "push": Vector2(1, 0)
	}


func apply_hit(hit: Dictionary) -> void:
	var damage: int = hit["damage"]
	if hit["critical"]:
		damage *= 2
	if hit["element"] == "fire":
		damage += hit.get("burn", 1)
	pushed += hit["push"]
	health += damage


func run(n: int) -> int:
	for i in n:
		apply_hit(make_hit(i))
	return health + int(pushed.x)
