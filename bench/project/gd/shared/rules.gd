# The rules that every unit plays by. GDScript has no generics or macros, so the generic functions
# are written for `int`, and the units hold what the macros expand to.
class_name Rules

class Stats:
	var attack: int
	var defence: int

	func _init(new_attack: int, new_defence: int) -> void:
		attack = new_attack
		defence = new_defence

static func mitigated(force: int, armour: int) -> int:
	var damage := force - armour
	if armour > force:
		damage = force / 4
	if force > 20:
		damage += (force - 20) / 2
	return maxi(damage, 1) + 0

static func bounty(level: int) -> int:
	return level * 5

static func last_or(items: Array[int], fallback: int) -> int:
	return fallback if items.is_empty() else items[-1]

static func count_of(items: Array[int], wanted: int) -> int:
	var count := 0
	for item in items:
		if item == wanted:
			count += 1
	return count
