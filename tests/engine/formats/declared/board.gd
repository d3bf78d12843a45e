extends Node
## Names a quest, and not the script of its format.

@export var quest: Resource


func _ready() -> void:
	print("%s pays %d and a %s" % [quest.title, quest.pence, quest.prize.get_class()])
	get_tree().quit()
