extends Node2D


func _ready() -> void:
	for i in 24:
		var body := StaticBody2D.new()
		var collider := CollisionShape2D.new()
		collider.shape = CircleShape2D.new()
		body.add_child(collider)
		body.position = Vector2.from_angle(i * TAU / 24.0) * (80 + i * 3)
		add_child(body)
		if i % 2 == 0:
			body.add_to_group(&"cover")


func look(direction: Vector2) -> int:
	var query := PhysicsRayQueryParameters2D.create(
		global_position, global_position + direction * 300.0
	)
	var hit := get_world_2d().direct_space_state.intersect_ray(query)
	if hit.is_empty():
		return 0
	var point: Vector2 = hit["position"]
	var normal: Vector2 = hit["normal"]
	var body: Node = hit["collider"]
	if body.is_in_group(&"cover") and normal.dot(direction) < -0.5:
		return 1
	return int(global_position.distance_to(point))


func run(n: int) -> int:
	var total := 0
	for i in n:
		total += look(Vector2.from_angle(i * 0.01))
	return total
