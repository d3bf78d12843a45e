extends Node2D
## Runs beside the Turmeric script, to report on it and to be reloaded during play.

var said := ""
var reported := ""


func _ready() -> void:
	get_parent().top_speed += 1


func _process(_delta: float) -> void:
	if said != "before":
		said = "before"
		FileAccess.open("res://neighbour.txt", FileAccess.WRITE).store_string(said)
	var hero := get_parent()
	var report := "%s %s %s" % [hero.greeting(), hero.top_speed, hero.get_script().is_valid()]
	if reported != report:
		reported = report
		FileAccess.open("res://report.txt", FileAccess.WRITE).store_string(report)
