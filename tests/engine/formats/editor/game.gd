extends Node
## The first autoload of the project in which the note plugin is enabled.


func _init():
	if ResourceLoader.exists("res://notes/0.rfnote"):
		print("notes: ", load("res://notes/0.rfnote").text, " ", load("MOVED").text)
	else:
		print("notes: unregistered")
