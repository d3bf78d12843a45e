extends Case
## A copy that GDScript keeps stands for the export until that is assigned, or changes another way.


func run() -> void:
	equal(_replaces(spawn("band.tur")), _replaces(spawn("_band.gd")))
	equal(_keeps_elements(spawn("band.tur")), _keeps_elements(spawn("_band.gd")))
	_gives_each_read_its_own()
	_seals_what_is_outdated()
	_takes_converted_elements()


func _replaces(band: Node) -> Array:
	var hall: Dictionary = band.hall
	var songs: Array = band.songs
	band.move()
	band.forget()
	hall.seats = 5
	songs.append("reel")
	return [band.hall, band.songs, hall, songs]


func _keeps_elements(band: Node) -> Array:
	var seen := []
	band.players[1].fee = 20
	seen.append(band.solo())
	band.players.remove_at(0)
	seen.append(band.solo())
	var players: Array = band.players
	players.reverse()
	players[1].fee = 30
	seen.append(band.solo())
	band.double_up()
	band.players[1].fee = 40
	band.raise()
	seen.append(band.players.duplicate(true))
	band.players[1] = band.players[1].duplicate()
	band.players[1].fee = 50
	band.raise()
	seen.append_array([band.solo(), band.players.duplicate(true)])
	return seen


func _gives_each_read_its_own() -> void:
	var band: Node = spawn("band.tur")
	var saved: Dictionary = band.hall
	var draft: Dictionary = band.hall
	draft.keys.append(2)
	band.hall = draft
	band.hall = saved
	equal(band.hall.keys, [1])

	var many := range(40).map(func(_count: int) -> Array: return band.songs)
	check(not many.any(func(songs: Array) -> bool: return songs.is_read_only()))
	many[0].append("reel")
	many[39].append("jig")
	equal(band.songs, ["waltz", "reel", "jig"])


func _seals_what_is_outdated() -> void:
	var band: Node = spawn("band.tur")
	var hall: Dictionary = band.hall
	for _call: int in 20:
		band.solo()
	band.sell()
	equal([hall.seats, hall.is_read_only(), hall.keys.is_read_only()], [80, true, false])
	check(not hall.set("seats", 80))
	expect_error("read-only")
	hall.keys.append(2)
	equal([band.hall.seats, band.hall.keys], [79, [1, 2]])

	var sell: Callable = band.seller()
	hall = band.hall
	sell.call()
	check(hall.is_read_only())

	var songs: Array = band.songs
	band.encore()
	check(songs.is_read_only())


func _takes_converted_elements() -> void:
	var band: Node = spawn("band.tur")
	var hall := {"pitch": 0.1}
	band.tour.append(hall)
	band.solo()
	hall.seats = 7
	equal(band.tour[0].seats, 7)
	hall.pitch = 3
	band.solo()
	hall.seats = 8
	equal(band.tour, [{"seats": 8, "pitch": 3.0, "keys": []}])
