extends Node


func run(n: int) -> int:
	var scores: Dictionary[String, int] = {}
	var names: Array[String] = []
	for i in 500:
		names.append(str("player ", i))
		scores[names[i]] = 0
	for i in n:
		scores[names[i * 7 % 500]] += i
	return scores["player 42"]
