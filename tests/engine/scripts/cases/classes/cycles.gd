extends Case
## A script that extends itself, directly or not, gives one error with a line.


func run() -> void:
	check(not load(write("selfish.tur", '\n(defgodot-script A :extends "selfish.tur")')).is_valid())
	expect_error("extend", "selfish.tur:2")
	write("egg.tur", '\n(defgodot-script Egg :extends "hen.tur")')
	check(not load(write("hen.tur", '\n(defgodot-script Hen :extends "egg.tur")')).is_valid())
	expect_error("extend", ".tur:2")
