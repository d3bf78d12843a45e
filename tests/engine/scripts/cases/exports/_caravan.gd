extends Node

@export var lead := {"wheels": 4, "pace": 1.5, "load": [{"label": "salt", "weight": 2}]}
@export var stops: Array[String] = ["ford"]
@export var spares: Array[Dictionary] = []
var route := stops


func summary() -> String:
	var weight := 0
	for crate: Dictionary in lead.load + Array(spares):
		weight += crate.weight
	return "%d %d %d %s" % [lead.wheels, weight, stops.size(), stops[0]]


func route_length() -> int:
	return route.size()


func add_stop(stop: String) -> void:
	stops.append(stop)


func speed_up() -> void:
	lead.pace += 1.0
