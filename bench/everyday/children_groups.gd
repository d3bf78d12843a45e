extends Node2D


func _ready() -> void:
	for i in 60:
		var child := Node2D.new() if i % 3 == 0 else Sprite2D.new()
		child.position = Vector2(i * 13 % 200, i * 29 % 200)
		add_child(child)
		if i % 2 == 0:
			child.add_to_group(&"enemies")


func shown_allies() -> int:
	var count := 0
	for child in get_children():
		if child is Sprite2D and child.visible and not child.is_in_group(&"enemies"):
			count += 1
	return count


func nearest_enemy(from: Vector2) -> Node2D:
	var nearest: Node2D = null
	var least := INF
	for enemy: Node2D in get_tree().get_nodes_in_group(&"enemies"):
		var distance := from.distance_to(enemy.global_position)
		if distance < least:
			least = distance
			nearest = enemy
	return nearest


func run(n: int) -> int:
	var total := 0
	for i in n:
		total += shown_allies() + nearest_enemy(Vector2(i % 200, 100)).get_index()
	return total
