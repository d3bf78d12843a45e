# The autoload, which keeps the score.
extends Node
signal scored(points: int)
var scores: Dictionary[String, int]

func record(title: String, points: int) -> int:
	scores[title] = points
	scored.emit(points)
	return points + title.length()
