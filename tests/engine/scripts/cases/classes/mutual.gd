extends Case
## Two scripts name each other.


func run() -> void:
	var cat: Object = spawn("cat.tur")
	var mouse: Object = cat.summon()
	check(mouse is RivalMouse)
	equal(cat.chase(mouse, 3), 33)
