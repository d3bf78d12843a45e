extends Node2D

var landings := 0
@onready var sprite: Sprite2D = $Sprite


func hop(to: Vector2) -> Tween:
	var tween := create_tween()
	var motion := tween.tween_property(sprite, ^"position", to, 0.25)
	motion.set_trans(Tween.TRANS_QUAD).set_ease(Tween.EASE_OUT)
	tween.parallel().tween_property(sprite, ^"modulate:a", 0.5, 0.25)
	tween.tween_callback(on_landed)
	return tween


func on_landed() -> void:
	landings += 1


func run(n: int) -> int:
	var total := 0
	for i in n:
		var tween := hop(Vector2(i % 100, 20))
		for step in 3:
			tween.custom_step(0.1)
			total += int(sprite.position.x)
		tween.kill()
	return total + landings
