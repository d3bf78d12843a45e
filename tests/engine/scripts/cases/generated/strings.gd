extends "_comparison.gd"
## Compares String's methods on a `cstr` with the engine's: on arguments, on literals and in chains.

const Texts := preload("_texts.gd")

## These get more samples, and are also tried on literals and on Variants.
const COMMON := [
	"length", "is_empty", "begins_with", "ends_with", "contains", "find", "rfind", "count", "substr", "left", "right",
	"strip_edges", "to_lower", "to_upper", "split", "replace", "to_int", "is_valid_int", "unicode_at", "trim_prefix",
	"trim_suffix", "get_slice", "join", "repeat", "pad_zeros", "lpad", "rpad",
]
## Their first argument is a size, which a script refuses if it is absurd.
const SIZED := ["repeat", "lpad", "rpad", "pad_zeros", "pad_decimals"]
const ABSURD: Array[int] = [1 << 40, -(1 << 40), GREATEST, LEAST]

const OTHERS := """
(def MARKED "\ufeffé😀")
(defn index [a : cstr i : int] : Array [(at a i)])
(defn index-any [a : Variant i : int] : Array [(at a i)])
(defn walk [a : cstr b : cstr] : Array
  (let [seen (Array) count (a.length)]
    (for-range [i 0 count]
      (seen.append (at a i))
      (seen.append (a.unicode-at (- count i 1)))
      (seen.append (b.length))
      (seen.append (a.substr i 2)))
    seen))
(defn grow [pieces : PackedStringArray] : Array
  (let [seen (Array) ^mut text ""]
    (for-each [piece pieces]
      (set! text (str text piece))
      (seen.append [(text.length) (text.right 2) (text.md5-text) (text.rfind piece) (:: text StringName)]))
    seen))
(defn trips [a : cstr] : Array
  (let [name : StringName a  path : NodePath a  held : Variant a  held-name : Variant name
        of-name : cstr name  of-held : cstr held  of-held-name : cstr held-name  name-of-held : StringName held]
    [a name path held held-name of-name of-held of-held-name name-of-held (str path) (str name) (str held)
     (of-name.length) (name.length) (= of-held a) (= name a) (= held a) (len a)]))
(defn incoming [name : StringName path : NodePath a : cstr] : Array [name path a])
(defn order [a : cstr b : cstr] : Array [(= a b) (not= a b) (< a b) (<= a b) (> a b) (>= a b) (str a b)])
(defn digits [n : int] : Array
  (let [text (str n)] [text (text.length) (text.to-int) (str "é" n n) (str (:: n Variant)) (text.pad-zeros 4)]))
(defn marked [] : Array [MARKED (MARKED.length) (:: MARKED StringName) (MARKED.md5-text)])
"""


class Use:
	var method: String
	var types: Array
	var gives: String

	func ours(receiver: String, args: Array) -> String:
		return "(.%s %s %s)" % [method, receiver, " ".join(args)]


var _texts: Texts


func compare() -> void:
	least_checks = 20000
	_texts = Texts.new(random)
	var uses := derive_uses()
	check(uses.size() > 110, "only %d uses were derived" % uses.size())
	var common := uses.filter(func(use: Use) -> bool: return use.method in COMMON)
	hush()
	on_arguments(uses)
	on_literals(common)
	in_chains(common.filter(func(use: Use) -> bool: return use.gives == "String" and use.method not in SIZED))
	var others := ours_of(OTHERS)
	indexing(others)
	conversions(others)
	numbers(others)


## Each method with each count of arguments that it allows.
func derive_uses() -> Array[Use]:
	var uses: Array[Use] = []
	var types: Array = load("res://description.json").data.types
	for method: Dictionary in types.filter(func(type: Dictionary) -> bool: return type.name == "String")[0].methods:
		var params: Array = method.get("arguments", [])
		for count: int in 0 if method.is_static else params.size() + 1:
			if count == params.size() or "default_value" in params[count]:
				var use := Use.new()
				use.method = method.name
				use.types = params.slice(0, count).map(func(param: Dictionary) -> String: return param.type)
				use.gives = method.return_type
				uses.append(use)
	return uses


func on_arguments(uses: Array[Use]) -> void:
	var source := ""
	for index: int in uses.size():
		var use := uses[index]
		var names := ["b", "c", "d"].slice(0, use.types.size())
		var params := " ".join(range(names.size()).map(func(at: int) -> String: return "%s : %s" % [names[at], use.types[at]]))
		var call := use.ours("a", names)
		var measured := "(.length first)" if use.gives == "String" else "0"
		source += "(defn f%d [a : cstr %s] : Array (let [first %s] [first %s %s a]))\n" % [index, params, call, call, measured]
		if use.method in COMMON:
			source += "(defn v%d [a : Variant %s] : Array [%s])\n" % [index, params, call]
	var ours := ours_of(source)
	for index: int in uses.size():
		var use := uses[index]
		var is_common := use.method in COMMON
		var texts: Array = _texts.all() if is_common else []
		for _turn: int in (150 * use.types.size() if is_common else 40):
			texts.append(_texts.any())
		for text: String in texts:
			var args := arguments(use, text)
			var wanted := engine(use, text, args)
			var twice := wanted + wanted + [wanted[0].length() if use.gives == "String" else 0, text] if wanted else []
			agree(ours.callv("f%d" % index, [text] + args), twice, use.ours("cstr", use.types), [text] + args)
			if is_common and chance(0.2):
				agree(ours.callv("v%d" % index, [text] + args), wanted, use.ours("Variant", use.types), [text] + args)


## The receiver, the arguments or both are literals. Each is called twice, since a literal is kept.
func on_literals(uses: Array) -> void:
	var source := ""
	var cases := []
	for use: Use in uses:
		var calls := PackedStringArray()
		var wanted := []
		var given := _texts.any()
		while calls.size() < 8:
			var is_literal := calls.size() % 2 == 0
			var text := _texts.any() if is_literal else given
			var args := arguments(use, text)
			var result := engine(use, text, args)
			if result:
				calls.append(use.ours(literal(text) if is_literal else "a", args.map(literal)))
				wanted += result
		source += "(defn f%d [a : cstr] : Array [%s])\n" % [cases.size(), " ".join(calls)]
		cases.append([given, calls, wanted])
	var ours := ours_of(source)
	for index: int in cases.size() * 2:
		var case: Array = cases[index >> 1]
		var got: Array = ours.call("f%d" % (index >> 1), case[0])
		for at: int in case[1].size():
			agree(got.slice(at, at + 1), [case[2][at]], case[1][at], [case[0]])


## Each result is the next receiver, and none leaves the script before the end.
func in_chains(uses: Array) -> void:
	var source := ""
	var chains := []
	for index: int in 24:
		var chain := []
		var steps := ""
		for _step: int in 4:
			var use: Use = pick(uses)
			var args := arguments(use, "a, é😀b")
			var is_extended := chance(0.3)
			chain.append([use, args, is_extended])
			steps += ("(set! text (str %s a)) " if is_extended else "(set! text %s) ") % use.ours("text", args.map(literal))
			steps += "(inc! sum (text.length)) "
		source += "(defn f%d [a : cstr] : Array (let [^mut text a ^mut sum 0] %s [text sum a]))\n" % [index, steps]
		chains.append([steps, chain])
	var ours := ours_of(source)
	for index: int in chains.size():
		for _turn: int in 20:
			var given := _texts.any().left(80)
			var text := given
			var sum := 0
			for step: Array in chains[index][1]:
				text = engine(step[0], text, step[1])[0] + (given if step[2] else "")
				sum += text.length()
			agree(ours.call("f%d" % index, given), [text, sum, given], chains[index][0], [given])


func indexing(ours: Object) -> void:
	for text: String in _texts.all():
		var length := text.length()
		for index: int in [0, -1, length - 1, length, -length, -length - 1, index_near(length), pick(WIDE)]:
			var wanted := [text[index]] if index >= -length and index < length else []
			agree(ours.index(text, index), wanted, "(at cstr int)", [text, index])
			agree(ours.index_any(text, index), wanted, "(at Variant int)", [text, index])
		var other := _texts.any()
		var seen := []
		for index: int in length:
			seen.append_array([text[index], text.unicode_at(length - index - 1), other.length(), text.substr(index, 2)])
		agree(ours.walk(text, other), seen, "walk", [text, other])

	for choices: int in [20, Texts.PIECES.size()]:
		var pieces := PackedStringArray()
		var seen := []
		var text := ""
		for _piece: int in 320:
			pieces.append(Texts.PIECES[random.randi() % choices])
			text += pieces[-1]
			seen.append([text.length(), text.right(2), text.md5_text(), text.rfind(pieces[-1]), StringName(text)])
		agree(ours.grow(pieces), seen, "grow", [pieces])


func conversions(ours: Object) -> void:
	for text: String in _texts.all():
		var named := StringName(text)
		var path := NodePath(text)
		var got: Array = ours.trips(text)
		# The bytes of a NodePath have padding that the engine leaves as it finds it.
		check(got.size() > 2 and got[2] is NodePath and got.pop_at(2) == path, "the path of " + spelt(text))
		var wanted := [text, named, text, named, text, text, text, named, str(path), text, text]
		agree(got, wanted + [text.length(), text.length(), true, true, true, text.length()], "trips", [text])
		got = ours.incoming(text, text, named)
		check(got == [named, path, text] and got.map(func(it): return typeof(it)) == [TYPE_STRING_NAME, TYPE_NODE_PATH, TYPE_STRING], spelt(text))
		for b: String in [text, _texts.any(), _texts.part_of(text)]:
			agree(ours.order(text, b), [text == b, text != b, text < b, text <= b, text > b, text >= b, text + b], "order", [text, b])
	var marked := Texts.MARK + "é😀"
	for _turn: int in 2:
		agree(ours.marked(), [marked, 3, StringName(marked), marked.md5_text()], "marked")


func numbers(ours: Object) -> void:
	var all := range(-130, 300) + Array(WIDE)
	var power := 1
	for _digits: int in 18:
		power *= 10
		all += [power - 1, power, power + 1, 1 - power, -power, (random.randi() << 32 | random.randi()) % power]
	for n: int in all:
		var text := str(n)
		agree(ours.digits(n), [text, text.length(), text.to_int(), str("é", n, n), text, text.pad_zeros(4)], "digits", [n])


func arguments(use: Use, text: String) -> Array:
	var args := use.types.map(argument.bind(text))
	if use.method in SIZED:
		args[0] = pick(ABSURD) if chance(0.05) else random.randi_range(-2, 5 if use.method == "repeat" else text.length() + 6)
	elif use.method == "get_slice" and chance(0.7) or use.method.ends_with("split") and args.size() == 3 and chance(0.7):
		args[-1] = random.randi_range(-1, 3)
	elif use.method == "get_slicec" and text:
		args = [text.unicode_at(random.randi() % text.length()), random.randi_range(-1, 3)]
	elif use.method.begins_with("match"):
		# The engine takes exponential time over many wildcards.
		args[0] = args[0].left(4)
	return args


func argument(type: String, text: String) -> Variant:
	match type:
		"bool": return chance(0.5)
		"int": return index_near(text.length())
		"String": return _texts.part_of(text)
		"PackedStringArray": return PackedStringArray(range(random.randi() % 5).map(func(_at): return _texts.part_of(text)))
	return pick([[_texts.any(), 5], {"k": _texts.any()}])


## The engine's result, within the limits that scripts put on sizes.
func engine(use: Use, text: String, args: Array) -> Array:
	if use.method in SIZED:
		var unit: String = text if use.method == "repeat" else args[1] if args.size() == 2 else " "
		if use.method == "repeat" and args[0] < 0 or args[0] in ABSURD and unit:
			return []
	if use.method.begins_with("replace_char") and (args[1] < 0 or args[1] > 0x10ffff):
		return []
	if use.method == "substr" and args.size() == 2 and args[1] != -1:
		args = [args[0], clampi(args[1], 0, 1 << 20)]
	return [Callable.create(text, use.method).callv(args)]


func literal(value: Variant) -> String:
	if value is PackedStringArray:
		return "[%s]" % " ".join(Array(value).map(literal))
	return Texts.literal(value) if value is String else str(value)
