extends Node
## Uses the manual's Turmeric format, and a Turmeric loader that does without the kit.

const DUSK := preload("res://dusk.ramp")


func _init():
	print("first autoload: ", DUSK.get_color(0).to_html())
	ResourceSaver.save(DUSK, "user://copy.ramp")
	var saved := FileAccess.get_file_as_string("user://copy.ramp")
	print("saved: ", saved)

	FileAccess.open("user://bad.ramp", FileAccess.WRITE).store_string("ff8800 mauvish")
	var three := Gradient.new()
	three.add_point(0.5, Color.RED)
	var refusals := [load("user://bad.ramp") == null, ResourceSaver.save(three, "user://copy.ramp") == ERR_INVALID_DATA]
	print("refused: %s %s, kept: " % refusals, FileAccess.get_file_as_string("user://copy.ramp") == saved)

	var threads := [Thread.new(), Thread.new(), Thread.new(), Thread.new()]
	for thread in threads:
		thread.start(func(): return range(10).filter(_loads).size())
	print("threads: ", threads.reduce(func(sum, thread): return sum + thread.wait_to_finish(), 0))
	print("own loader: ", load("res://word.shout").resource_name)


func _ready():
	get_tree().quit()


func _loads(_turn):
	return ResourceLoader.load("user://copy.ramp", "", ResourceLoader.CACHE_MODE_IGNORE).get_color(1) == Color.BLUE
