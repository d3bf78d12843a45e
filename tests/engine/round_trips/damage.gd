extends "samples.gd"
## Changes parts of stored values at random. Each is then read or refused, with nothing reported.
## `DAMAGE_SECONDS` keeps at it for that long.

const ROUNDS := 40
const STRAYS := [
	null, true, -1, 300, 1 << 62, 0.5, INF, "", "Some", "nan", &"uid", ^"a", Vector2i(1, 2), Color.RED, [], {},
	[[]], [1, 2], {"Some": null}, {"$Vector2": [1, 2]}, {"$Array[int]": ["a"]}, {"$Dictionary": [[1]]},
	{"$resource": "res://dawn.tres"}, {"$resource": "res://samples.gd"}, {"$resource": "user://absent.tres"},
	{"$resource": "res://../dawn.tres", "uid": "uid://x"},
]

var random := RandomNumberGenerator.new()
var outcomes := {TYPE_ARRAY: 0, TYPE_STRING: 0}


func _initialize() -> void:
	random.seed = 1
	var end := Time.get_ticks_msec() + 1000 * OS.get_environment("DAMAGE_SECONDS").to_int()
	var rounds := 0
	while rounds < ROUNDS or Time.get_ticks_msec() < end:
		for carrier: Node in carriers:
			try_damaged(carrier, rounds % carrier.count())
		rounds += 1
	print("%d and %d damaged values were read or refused" % outcomes.values())
	quit(1 if 0 in outcomes.values() else 0)


func try_damaged(carrier: Node, index: int) -> void:
	var data: Variant = carrier.as_data(index)
	outcomes[typeof(carrier.of_data(damaged(data, data)))] += 1
	var text: String = carrier.as_json(index)
	var start := random.randi() % text.length()
	var splice := text.substr(random.randi() % text.length(), random.randi() % 12)
	outcomes[typeof(carrier.of_json(text.erase(start, random.randi() % 12).insert(start, splice)))] += 1


## A copy with one part removed, repeated, or replaced by a stray value or by another part.
func damaged(value: Variant, whole: Variant) -> Variant:
	if not (value is Array or value is Dictionary) or value.is_empty() or random.randi() % 6 == 0:
		return pick(STRAYS) if random.randi() % 3 else part_of(whole)
	var copy: Variant = [] if value is Array else {}
	copy.assign(value)
	var place: Variant = pick(range(copy.size()) if copy is Array else copy.keys())
	match random.randi() % 10:
		0 when copy is Array:
			copy.remove_at(place)
		0:
			copy.erase(place)
		1 when copy is Array:
			copy.append(copy[place])
		1:
			copy[pick(STRAYS)] = copy[place]
		_:
			copy[place] = damaged(copy[place], whole)
	return copy


func part_of(value: Variant) -> Variant:
	while (value is Array or value is Dictionary) and not value.is_empty() and random.randi() % 3:
		value = pick(value if value is Array else value.values())
	return value


func pick(choices: Array) -> Variant:
	return choices[random.randi() % choices.size()]
