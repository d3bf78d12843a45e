extends Case


func run() -> void:
	var stats := SavedStats.new()
	stats.strength = 5
	stats.tint = Color.ORANGE
	stats.next = SavedStats.new()
	for extension in ["tres", "res"]:
		var path := write("stats." + extension, "")
		equal(ResourceSaver.save(stats, path), OK)
		var loaded: SavedStats = load(path)
		check(loaded != stats)
		equal(loaded.total(), 6)
		check(loaded.tint.is_equal_approx(Color.ORANGE))
	equal(stats.duplicate(true).total(), 6)
