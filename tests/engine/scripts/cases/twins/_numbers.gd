extends Node
## Damage, experience and seeded chance, in integers, floats and Variants.


func damage(attack: int, armour: int, critical: float) -> int:
	return maxi(1, int((attack * attack / (attack + armour)) * critical))


func loose(a: Variant, b: Variant) -> Array:
	return [a + b, a - b, a * b, a / b, a < b, a == b, -a, max(a, b), abs(a), sign(b)]


func play() -> void:
	for armour: int in [0, 3, 17, -40]:
		print(damage(23, armour, 1.5), " ", armour / 7, " ", armour % 7, " ", posmod(armour, 7), " ", armour >> 2, " ", armour & 12)
	var experience := 0.0
	for level: int in range(1, 30, 7):
		experience += pow(level, 1.5) * 100 / 3
		print(roundi(experience), " ", var_to_str(snappedf(experience, 0.25)), " ", var_to_str(fmod(-experience, 7)), " ", level > experience / 200)
	var total := 0.0
	for _tenth: int in 10:
		total += 0.1
	print(total == 1.0, " ", is_equal_approx(total, 1.0), " ", int(total), " ", int(-total * 2.5), " ", roundi(-2.5))
	var mixed := 1469598103934665603
	for byte: int in "seed".to_utf8_buffer():
		mixed = (mixed ^ byte) * 1099511628211
		print(mixed, " ", mixed % 1000, " ", ~mixed)
	print(loose(7, 2), loose(7, 2.0), loose(-7.5, 2), loose(3, 3.0))
	var dice := RandomNumberGenerator.new()
	dice.seed = 99
	print(dice.randi_range(1, 6), " ", dice.randi() % 100, " ", var_to_str(dice.randf_range(-1, 1)))
	var velocity := Vector2(0.1, 0)
	velocity.y += 9.8 / 60
	print(velocity.x == 0.1, " ", var_to_str(velocity.y * 3), " ", Vector2i(velocity * -25), " ", Vector2i(7, -7) / 2)
	for countdown: int in range(5, -5, -4):
		print(countdown, " ", var_to_str(countdown / 0.0), " ", wrapi(countdown, 0, 3))
	print("end")
