extends Node2D

var speed := 90.0
var facing := 1.0


func step(delta: float) -> void:
	$Sprite.position.x += speed * facing * delta
	if $Sprite.position.x > 200.0 or $Sprite.position.x < 0.0:
		facing = -facing
	$Sprite.flip_h = facing < 0.0
	$Weapon/Muzzle.position.y = $Sprite.position.x * 0.25


func run(n: int) -> int:
	var total := 0
	for i in n:
		step(1.0 / 64.0)
		total += int($Weapon/Muzzle.position.y)
	return total
