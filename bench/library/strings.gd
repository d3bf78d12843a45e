extends Node


func run(n: int) -> int:
	var total := 0
	@warning_ignore("integer_division")
	for page in n / 100:
		var lines := PackedStringArray()
		for i in 100:
			lines.append(str("enemy ", i, " of wave ", page, " has ", i * 7, " hit points"))
		total += "\n".join(lines).length()
	return total
