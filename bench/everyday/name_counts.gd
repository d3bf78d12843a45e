extends Node2D

var drops: Array[String] = []
var counts: Dictionary[String, int] = {}


func _ready() -> void:
	for i in 200:
		drops.append("material_%d" % (i * i % 61))


func collect(id: String) -> void:
	counts[id] = counts.get(id, 0) + 1


func commonest() -> String:
	var best := ""
	var most := 0
	for id: String in counts.keys():
		if counts[id] > most:
			most = counts[id]
			best = id
	return best


func run(n: int) -> int:
	var total := 0
	for i in n:
		counts.clear()
		for id in drops:
			collect(id)
		total += counts[commonest()] + counts.size()
	return total
