extends Node
## Runs after its children, which are the manual's examples.


func _ready() -> void:
	print(FileAccess.get_file_as_string("user://slot.save"))
	FileAccess.open("user://old.score", FileAccess.WRITE).store_string('{"format": "score", "version": 1, "data": 1.5}')
	var score: ScoreFile = load("user://old.score")
	print(score.player, " took ", score.milliseconds)
	FileAccess.open("user://old.errand", FileAccess.WRITE).store_string('{"format": "errand", "version": 1, "data": "Failed"}')
	print("the errand is ", load("user://old.errand").value)
	get_tree().quit()
