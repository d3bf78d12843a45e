extends Node2D

var cues: Array[String] = [
	"12.5|Renée|Où est passé {hero} ?",
	"14.0|Борис|{hero}, сюда! Мост рушится.",
	"17.25|ハル|{hero}さん、気をつけて。",
	"21.0|Narrator|And so {hero} crossed the bridge.",
]
var shown := PackedStringArray()


func caption(cue: String) -> String:
	var fields := cue.split("|")
	var words := fields[2].replace("{hero}", "Søren")
	if words.length() > 24:
		words = words.left(23).strip_edges() + "…"
	return fields[1].to_upper() + ": " + words


func run(n: int) -> int:
	var total := 0
	for i in n:
		shown.clear()
		for cue in cues:
			var line := caption(cue)
			total += line.find(":") + line.length()
			shown.append(line)
		total += "\n".join(shown).length()
	return total
