extends Node

@export var hall := {"seats": 80, "pitch": 440.0, "keys": [1]}
@export var players: Array[Dictionary] = [{"part": "bass", "fee": 1}, {"part": "horn", "fee": 2}, {"part": "drum", "fee": 3}]
@export var songs: Array[String] = ["waltz"]
var soloist := players[1]


func move() -> void:
	hall = {"seats": 80, "pitch": 440.0, "keys": [1]}


func forget() -> void:
	songs = []


func double_up() -> void:
	players.append(soloist)


func solo() -> Array:
	return [soloist.part, soloist.fee]


func raise() -> void:
	soloist.fee += 100
