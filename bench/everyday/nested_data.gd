extends Node2D

const TEXT := """{"party": [
	{"name": "Ada", "stats": {"hp": 30, "attack": 7},
		"bag": [{"id": "herb", "count": 3}]},
	{"name": "Bo", "stats": {"hp": 22, "attack": 9},
		"bag": [], "pet": {"attack": 2}},
	{"name": "Cy", "stats": {"hp": 41, "attack": 4},
		"bag": [{"id": "ore", "count": 2}, {"id": "herb", "count": 1}]}],
	"prices": {"herb": 4, "ore": 11}, "world": {"clock": {"turn": 0}}}"""

var data: Dictionary = JSON.parse_string(TEXT)


func strength(member: Dictionary) -> int:
	var value: float = member["stats"]["hp"] + member["stats"]["attack"] * 2
	if member.has("pet"):
		value += member.pet.attack
	for entry: Dictionary in member["bag"]:
		value += data["prices"][entry["id"]] * entry["count"]
	return int(value)


func run(n: int) -> int:
	var total := 0
	for i in n:
		data["world"]["clock"]["turn"] += 1
		data["party"][i % 3]["stats"]["hp"] = 20 + i % 13
		for member: Dictionary in data["party"]:
			total += strength(member)
	return total + int(data.world.clock.turn)
