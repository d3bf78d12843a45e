extends Node2D

var lines: Array[String] = [
	"  GIVE Sword 3 ",
	"# a remark",
	"Teleport 120 48",
	" say Hello_there traveller",
	"give potion_small 12",
]
var given := 0


func execute(line: String) -> int:
	var command := line.strip_edges().to_lower()
	if command.is_empty() or command.begins_with("#"):
		return 0
	var words := command.split(" ")
	if words[0] == "give":
		given += words[2].to_int()
		return 2 if words[1].ends_with("_small") else 1
	if words[1].is_valid_int():
		return words[1].to_int() + words[2].to_int()
	return words[1].replace("_", " ").length()


func run(n: int) -> int:
	var total := 0
	for i in n:
		for line in lines:
			total += execute(line)
	return total + given
