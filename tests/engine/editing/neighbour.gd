extends Node2D
## Runs beside the Turmeric script, to be reloaded during play.

var said := ""


func _process(_delta: float) -> void:
	if said != "before":
		said = "before"
		FileAccess.open("res://neighbour.txt", FileAccess.WRITE).store_string(said)
