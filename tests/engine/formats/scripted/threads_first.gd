extends Node
## As the save game example's first autoload: several threads are the first to need its format.


func _init():
	var threads := []
	for index in 8:
		var path := "user://empty_%d.save" % index
		FileAccess.open(path, FileAccess.WRITE).store_string('{"version": 2, "player": "", "coins": 1, "items": []}')
		threads.append(Thread.new())
		threads[-1].start(func(): return load(path).coins)
	print("threads first: ", threads.reduce(func(sum, thread): return sum + thread.wait_to_finish(), 0))
