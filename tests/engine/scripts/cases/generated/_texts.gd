extends RefCounted
## Seeded text: of every width of character, and of the shapes that String's methods look for.

## Computed, because an exported GDScript loses it from the start of a literal.
const MARK := char(0xfeff)
const PIECES: Array[String] = [
	"a", "b", "A", "ab", "aa", "Z", "i", "I", "_", " ", "  ", ",", ",,", ".", "/", ":", "-", "+", "0", "7", "*", "?", "%",
	"\t", "\n", "\r\n", "\u0001", "\u001f", "\u007f", "\u0085", "\u00a0", "\u2003", "\u3000", MARK, "\ufffd", "\"", "\\",
	"é", "É", "e\u0301", "ß", "ẞ", "İ", "ı", "ſ", "\u212a", "ǅ", "ŉ", "ﬁ", "Σ", "ς", "ÿ", "µ", "Ж", "٣", "日", "本",
	"😀", "\U010400", "\U010428", "\U10ffff",
]
const WHOLE: Array[String] = [
	"", "", "a", "aaaa", "abababa", "Hello, World", "a,b,,c,", ",", " \t padded \n", MARK, MARK + "mark", MARK + MARK + "1",
	"Straße İstanbul ΟΔΟΣ", "日本語,😀,é", "res://a/../b.c.d", "snake_case camelCase2D", "{0} and {k}", "<a b=\"&amp;\">",
	"%41%c3%a9+", "#ff8800", "10.0.0.1", "@[`{", "0", "-0", "+5", "-", "+", "--3", "1-2", "007", "-12", " 42", "42 ", "4 2",
	"1.9", "-.5", "1e3", "x1y2", "1_000", "٣4", "0x1F", "0b101", "c3a9", "inf", "nan", "2147483648", "-2147483649",
	"999999999999999999", "9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
	"99999999999999999999999", "00000000000000000000012",
]

var _random: RandomNumberGenerator
## Made once, since long text is slow to make.
var _made: Array[String] = []


func _init(random: RandomNumberGenerator) -> void:
	_random = random
	for count: int in [1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 12, 15, 16, 17, 31, 32, 33, 63, 64, 65, 70, 95, 96, 97, 255, 256, 257, 310]:
		_made.append(_joined(count, 26))
		_made.append(_joined(count, PIECES.size()))
		_made.append(_joined(count - 1, 23) + PIECES[_random.randi_range(40, PIECES.size() - 1)])


func all() -> Array[String]:
	return WHOLE + PIECES + _made


func any() -> String:
	var source := WHOLE if _random.randf() < 0.45 else _made
	return source[_random.randi() % source.size()]


## Text that is likely to be found in `text`, or nearly.
func part_of(text: String) -> String:
	var length := _random.randi_range(1, 3)
	match _random.randi() % 12:
		0: return ""
		1: return text
		2, 3: return text.left(length)
		4, 5: return text.right(length)
		6: return PIECES[_random.randi() % PIECES.size()]
		7: return text.left(length).to_upper() if _random.randf() < 0.5 else text + "a"
		8: return any().left(20)
	return text.substr(_random.randi() % (text.length() + 1), length)


static func literal(text: String) -> String:
	return '"%s"' % text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r")


## This many characters, of the first so many pieces.
func _joined(count: int, choices: int) -> String:
	var text := ""
	while text.length() < count:
		text += PIECES[_random.randi() % choices]
	return text.left(count)
