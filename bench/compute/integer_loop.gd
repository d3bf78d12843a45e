extends Node


func run(n: int) -> int:
	var checksum := 0
	for i in n:
		var rest := i
		var digits := 0
		while rest > 0:
			digits += rest % 10
			@warning_ignore("integer_division")
			rest = rest / 10
		checksum = (checksum * 31 + digits) % 1000003
	return checksum
