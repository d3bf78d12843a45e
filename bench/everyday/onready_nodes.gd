extends Node2D

var clock := 0.0
@onready var sprite: Sprite2D = $Sprite
@onready var weapon: Node2D = $Weapon
@onready var muzzle: Marker2D = $Weapon/Muzzle
@onready var cooldown: Timer = $Cooldown


func animate(delta: float) -> void:
	clock += delta
	sprite.position.y = sin(clock * 4.0) * 3.0
	sprite.modulate.a = 0.5 if sprite.position.y > 2.0 else 1.0
	sprite.scale = Vector2.ONE * (1.0 + sprite.position.y * 0.1)
	weapon.rotation += delta
	muzzle.visible = cooldown.is_stopped()


func run(n: int) -> int:
	var total := 0
	for i in n:
		animate(1.0 / 64.0)
		total += int(muzzle.global_position.x + sprite.modulate.a * 10.0)
	return total
