extends Node
## Lines of dialogue in several scripts, which are parsed, compared and laid out.

const LINES: Array[String] = ["Zoë: ¿Qué tal, {who}?", "  Юра :привет 😀 ", "narrator:", "Ōta: 12 gold; 3.5 kg"]


func play() -> void:
	for line: String in LINES:
		var parts := line.split(":")
		var speaker := parts[0].strip_edges()
		var said := parts[1].strip_edges().format({"who": "Ada"})
		print(speaker.to_upper(), "|", said.length(), "|", said.find("a"), "|", said.substr(1, 4), "|", said.right(2))
		print("[%-6s] [%8s] [%s] %s" % [speaker, said.left(3), speaker[-1], said.is_empty()])
		print(speaker < "Zoe", " ", speaker >= "narrator", " ", speaker == &"Zoë", " ", "ë" in speaker, " ", said.to_int())
		var letters := ""
		for letter: String in speaker:
			letters = letter + letters
		print(letters, " ", speaker.unicode_at(0), " ", speaker.hash(), " ", speaker.to_utf8_buffer().size())
	for n: int in [0, 7, -7, 255, 3725]:
		print("%02d:%02d %5d|%-5d|%+d %x %X %04x %o %%" % [n / 60, n % 60, n, n, n, n, n, n, n])
	for x: float in [0.5, 1.5, 2.675, -0.004, 1234.5678, 99.995]:
		print("%.0f %.2f %8.3f|%-8.1f|%+.1f %06.1f %f %d" % [x, x, x, x, x, x, x, x])
	print("%c%c %s %s %s" % [9731, 65, true, Vector2(1.5, 2), [1, "a", null]])
	print(", ".join(["a", "b"]), " ", "a,,b".split(",", false), " ", "7".pad_zeros(3), " ", "max_hp".capitalize())
	print(int("42"), " ", int("-7 coins"), " ", var_to_str(float("1e3")), " ", "1.5".is_valid_int())
	print("end")
