extends Case
## GDScript changes part of an exported struct or vector, as it would a dictionary or an array.


func run() -> void:
	equal(_travel(spawn("caravan.tur")), _travel(spawn("_caravan.gd")))
	_keeps_copies()
	_refuses_wrong_parts()
	_stops_watching()

	var caravan: Node = spawn("caravan.tur")
	caravan.toll.weight = 20
	equal([caravan.tolls_set, caravan.toll.weight], [1, 9])
	var toll: Dictionary = caravan.toll
	toll.weight = 3
	caravan.toll = toll
	equal([caravan.toll.weight, caravan.tolls_set], [3, 2])
	caravan.toll.weight = 4
	await frames(2)
	equal(caravan.get_meta("toll"), 4)

	caravan.stops.append("inn")
	var scene := PackedScene.new()
	equal(scene.pack(caravan), OK)
	equal(adopt(scene.instantiate()).stops, ["ford", "inn"])


func _travel(caravan: Node) -> Array:
	var seen := []
	caravan.lead.wheels = 6
	caravan.lead.load[0].weight += 3
	caravan.lead.load.append({"label": "silk", "weight": 10})
	caravan.spares.append({"label": "axle", "weight": 100})
	caravan.stops.append("bridge")
	caravan.stops.sort()
	seen.append_array([caravan.route_length(), caravan.summary()])

	var stops: Array = caravan.stops
	var crate: Dictionary = caravan.lead.load[1]
	seen.append(caravan.summary())
	stops[0] = "gate"
	crate.weight = 20
	seen.append(caravan.summary())

	var lead: Dictionary = caravan.lead
	stops.append("pass")
	lead.wheels = 8
	caravan.add_stop("well")
	caravan.speed_up()
	crate.weight = 30
	seen.append_array([caravan.summary(), caravan.stops.duplicate(), caravan.lead.duplicate(true)])

	caravan.stops.pop_back()
	caravan.spares.clear()
	seen.append(caravan.summary())
	var others: Array[String] = ["sea"]
	stops = caravan.stops
	caravan.stops = others
	stops.clear()
	seen.append(caravan.summary())
	return seen


func _keeps_copies() -> void:
	var caravan: Node = spawn("caravan.tur")
	var before: Dictionary = caravan.lead
	caravan.speed_up()
	equal([before.pace, caravan.lead.pace], [1.5, 2.5])
	caravan.lead = before
	equal(caravan.lead.pace, 1.5)


func _refuses_wrong_parts() -> void:
	var caravan: Node = spawn("caravan.tur")
	caravan.lead.wheels = "six"
	caravan.lead.pace = 3
	caravan.lead.load[0].colour = "red"
	equal(caravan.summary(), "4 2 1 ford")
	expect_error("`lead.wheels` expected int", "caravan.tur:5")
	expect_error("`lead.load[0]` has no field `colour`", "caravan.tur:5")
	caravan.lead.erase("pace")
	equal(caravan.lead.pace, 3.0)
	expect_error("`lead.pace` is a field", "caravan.tur:5")

	var stops: Array = caravan.stops
	var again: Array = caravan.stops
	stops.append("well")
	again.push_front("gate")
	equal(caravan.stops, ["ford", "well"])
	expect_error("out of date", "caravan.tur:6")


## Watching a copy must not make a long loop slow, and costs nothing once it has been let go.
func _stops_watching() -> void:
	var caravan: Node = spawn("caravan.tur")
	var stops: Array = caravan.stops
	equal(caravan.look_often(20000), 20000)
	check(stops.is_read_only())
	caravan.stops.append("inn")
	equal(caravan.look_often(1), 2)
