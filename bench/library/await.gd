extends Node

signal ticked

var wakes := 0


func wait_for(n: int) -> void:
	for i in n:
		await ticked
		wakes += 1


func run(n: int) -> int:
	wakes = 0
	wait_for(n)
	for i in n:
		ticked.emit()
	return wakes
