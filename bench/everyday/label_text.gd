extends Node2D

var player := "Ada"
var score := 0
var seconds := 0.0
@onready var label: Label = $Label


func clock_text() -> String:
	return "%02d:%02d" % [int(seconds / 60.0), int(seconds) % 60]


func refresh() -> void:
	var text := player + "  Score: " + str(score).pad_zeros(6)
	text += "\nTime " + clock_text()
	text += "\nSpeed %.1f m/s" % (seconds * 0.5)
	label.text = text


func run(n: int) -> int:
	var total := 0
	for i in n:
		score += 15
		seconds += 0.4
		refresh()
		total += label.text.length()
	return total + label.text.hash()
