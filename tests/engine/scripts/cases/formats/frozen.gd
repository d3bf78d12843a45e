extends "_files.gd"
## The committed files are the frozen forms: they open whole, and are written again as they are.

const VOYAGE := preload("_frozen.voyage")


func run() -> void:
	_check_voyage(VOYAGE)
	equal(purser.preloaded_rank(), 3)
	var text := text_of(beside("_frozen.voyage"))
	var path := fresh("copy.voyage")
	check(purser.copy(beside("_frozen.voyage"), path))
	equal(text_of(path), text)
	equal(ResourceSaver.save(VOYAGE, fresh("copy.voyage")), OK)
	equal(text_of(path), text)

	# Either form is read, whichever the format writes.
	_check_voyage(fetch(beside("_frozen_binary.voyage")))
	equal(fetch(write("plain.hold", envelope("hold", 1, '{"deck": 1, "crates": []}'))).berths, 4)

	_check_voyage(fetch(write("windows.VOYAGE", "\ufeff" + text.strip_edges().replace("\n", "\r\n"))))
	_check_voyage(fetch(write("second.trip", text.replace('"voyage"', '"trip"'))))


func _check_voyage(voyage: VoyageFile) -> void:
	equal([voyage.ship, voyage.days, voyage.rations, voyage.script_], ["Ørn \"II\"", 9007199254740993, 5, "log"])
	equal(Array(voyage.crew), [{"name": "Ines", "rank": 3}, {"name": "Bo", "rank": 1}])
	equal(voyage.order, {"Sail": Vector2(1.5, -0.1)})
	equal([voyage.ports["Oslo"], voyage.ports["Cádiz"]], [0.1, INF])
	check(voyage.chart == load(beside("_chart.tres")))
