extends Node


func poke() -> void:
	breakpoint
	get_parent().armour(1)
	print("poked")
