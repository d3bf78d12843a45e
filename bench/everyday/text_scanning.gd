extends Node2D

const LINE := "Well met, [b]traveller[/b]! The café is shut. Bring me [color=red]3 herbs[/color]."

var speech := LINE.repeat(4)
var pauses := 0
var tags := 0


func visible_text(text: String) -> String:
	var shown := ""
	var i := 0
	while i < text.length():
		var letter := text[i]
		if letter == "[":
			var end := text.find("]", i)
			if text.substr(i + 1, end - i - 1).begins_with("/"):
				tags += 1
			i = end
		else:
			if letter in ".,!":
				pauses += 1
			shown += letter
		i += 1
	return shown


func count_digits(text: String) -> int:
	var digits := 0
	for i in text.length():
		var code := text.unicode_at(i)
		if code >= 48 and code <= 57:
			digits += 1
	return digits


func run(n: int) -> int:
	var total := 0
	for i in n:
		var shown := visible_text(speech)
		total += shown.length() + count_digits(shown)
	return total + pauses + tags
