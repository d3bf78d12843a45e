extends Node2D

const Bullet := preload("parts/bullet.gd")
const BULLET := preload("parts/bullet_gd.tscn")

var flying: Array[Bullet] = []
@onready var muzzle: Marker2D = $Weapon/Muzzle


func shoot(angle: float) -> void:
	var bullet: Bullet = BULLET.instantiate()
	bullet.position = muzzle.global_position
	bullet.rotation = angle
	bullet.damage = 3
	add_child(bullet)
	flying.append(bullet)


func run(n: int) -> int:
	var total := 0
	for volley in n:
		for i in 20:
			shoot(i * 0.3)
		for bullet in flying:
			total += bullet.damage + int(bullet.velocity.x)
			bullet.free()
		flying.clear()
	return total
