extends "_comparison.gd"
## Compares random sequences of operations on every kind of dictionary with GDScript's, and large ones.

const Sequences := preload("_sequences.gd")
const Values := preload("_values.gd")
const Kind := Sequences.Kind
const Operation := Sequences.Operation

const TYPES := [
	["int", "int"], ["int", "cstr"], ["int", "Variant"], ["float", "float"], ["bool", "bool"], ["cstr", "int"],
	["cstr", "Variant"], ["cstr", "Array"], ["StringName", "float"], ["StringName", "Vector3"], ["Vector2i", "int"],
	["Vector2i", "Node"], ["Vector3i", "Color"], ["Vector2", "StringName"], ["Node", "int"], ["RefCounted", "RefCounted"],
	["Token", "Token"], ["Variant", "Transform3D"],
]

const HELPERS := """
const typed_only = true
func takes(a, k, v):
	var trial = like(a)
	return not a.is_read_only() and trial.set(k, v)
func like(a):
	var made = a.duplicate()
	made.clear()
	return made
func literal(entries):
	var made = kind.empty.duplicate()
	for at in range(0, entries.size(), 2): made[entries[at]] = entries[at + 1]
	return made
## A script's loop visits the keys that were there at its start.
func visit(a, change):
	var keys = []
	for key in a.keys():
		keys.append(key)
		change.call(key)
	return [keys]
"""

const BULK := """
(defn fill [d : {T} keys : (Array {K}) base : int]
  (for-range [i 0 (len keys)] (set! (at d (at keys i)) (+ base i))))
(defn tally [d : {T} keys : (Array {K})]
  (for-each [key keys] (set! (at d key) (+ (.get d key 0) 1))))
(defn drop-keys [d : {T} keys : (Array {K})] : int
  (let [^mut erased 0] (for-each [key keys] (when (.erase d key) (inc! erased))) erased))
(defn probe [d : {T} keys : (Array {K})] : Array
  (let [^mut found 0 ^mut sum : int 0 ^mut order : int 0]
    (for-each [key keys]
      (when (contains? d key) (inc! sum (at d key)))
      (when (.has d key) (inc! found))
      (inc! sum (.get d key -3)))
    (for-each [key d] (set! order (mod (+ (* order 31) (at d key)) 1000003)))
    [found sum order (len d)]))
"""
const BULK_TWINS := """
func fill(d, keys, base):
	for i in keys.size(): d[keys[i]] = base + i
func tally(d, keys):
	for key in keys: d[key] = d.get(key, 0) + 1
func drop_keys(d, keys):
	var erased := 0
	for key in keys: erased += int(d.erase(key))
	return erased
func probe(d, keys):
	var found := 0; var sum := 0; var order := 0
	for key in keys:
		found += int(key in d)
		sum += 2 * d[key] if key in d else -3
	for key in d: order = (order * 31 + d[key]) % 1000003
	return [found, sum, order, d.size()]
"""

var _values: Values


func compare() -> void:
	least_checks = 19000
	_values = Values.new(self)
	add_awkward_keys()
	var operations := common_operations()
	var paths := path_operations()
	var literals := {"int": [literal_of("7", "-1")], "cstr": [literal_of('"é"', '""')], "StringName": [literal_of('"a"', '"b"')]}
	var sequences := Sequences.new(self, operations + paths + literals.int + literals.cstr + literals.StringName, HELPERS)
	var bare := kind_of("Variant", "Variant")
	var loose := kind_of("Variant", "Variant")
	loose.type = "Variant"
	var untyped := (operations + paths).filter(func(it: Operation) -> bool: return "typed_only" not in it.needs)
	var bare_steps := sequences.compile_steps(bare, operations + paths)
	var loose_steps := sequences.compile_steps(loose, untyped)
	hush()
	sequences.run_steps(bare_steps, bare, bare, operations + paths, 2000)
	sequences.run_steps(loose_steps, loose, bare, untyped, 600)
	sequences.run_programs(bare, operations + paths, 4, 16)
	for types: Array in TYPES:
		var kind := kind_of(types[0], types[1])
		var own: Array = operations + literals.get(kind.key, [])
		sequences.run_steps(sequences.compile_steps(kind, own), kind, kind, own, 400)
		sequences.run_steps(bare_steps, bare, kind, operations + paths, 200)
		sequences.run_steps(loose_steps, loose, kind, untyped, 100)
		sequences.run_programs(kind, operations, 1, 12)
	# A key of a known type is not made a Variant first.
	for key: String in ["int", "float", "bool", "cstr", "StringName", "Vector2", "Vector2i", "Vector3i", "Node", "RefCounted"]:
		var view := kind_of("Variant", "Variant")
		view.key = key
		view.keys = _values.of[key]
		var steps := sequences.compile_steps(view, operations.slice(0, 6))
		for kind: Kind in [bare, kind_of("int", "int"), kind_of("float", "float"), kind_of("cstr", "int"), kind_of("StringName", "int")]:
			sequences.run_steps(steps, view, kind, operations.slice(0, 6), 200 if kind == bare else 50)
	Engine.print_error_messages = true
	in_bulk()


## Keys with the same hash, and with a hash of 0, which the engine's table uses to mark a free slot.
func add_awkward_keys() -> void:
	var of := _values.of
	var texts := ["aa", "b@", "glidpid", "max_hp"]
	var seen := {}
	var twins := []
	for n: int in 1 << 20:
		var key := n * 0x9e3779b1
		if hash(key) in seen:
			twins = [seen[hash(key)], key]
			break
		seen[hash(key)] = key
	equal(twins.size(), 2)
	equal(hash(texts[0]), hash(texts[1]))
	texts[2] = text_with_hash(0)
	texts.append(text_with_hash(1))
	equal([hash(texts[2]), hash(texts[4])], [0, 1])
	of.int += twins
	of.cstr += texts
	of.StringName += texts.map(func(text: String) -> StringName: return text)
	of.Variant += twins + texts + of.StringName + [Vector2(negative_zero, 0), Vector2.ZERO, Vector2(NAN, 1), -NAN, "name"]


## The engine's hash of text starts at 5381, and is multiplied by 33 before each character is added.
func text_with_hash(wanted: int) -> String:
	var rest := (wanted - hash("0000000")) & 0xffffffff
	var text := ""
	for _digit: int in 7:
		text = char(48 + rest % 33) + text
		rest /= 33
	return text


func kind_of(key: String, value: String) -> Kind:
	var kind := Kind.new()
	var keys := _values.typing(key)
	var values := _values.typing(value)
	kind.type = "Dictionary" if key == value and key == "Variant" else "(Dictionary %s %s)" % [key, value]
	kind.key = key
	kind.value = value
	kind.empty = Dictionary({}, keys[0], keys[1], keys[2], values[0], values[1], values[2])
	kind.keys = _values.of[key]
	kind.values = _values.of[value]
	return kind


## The first six are tried with keys of each type on a bare Dictionary too.
func common_operations() -> Array:
	return [
		Operation.new("[(at {a} {k})]", "return [a[k]]", "a.has(k)", 4),
		Operation.new("(set! (at {a} {k}) {v}) [(at {a} {k})]", "a[k] = v; return [a[k]]", "takes(a, k, v)", 12),
		Operation.new("[(.has {a} {k}) (contains? {a} {k}) (.has {b} {k})]", "return [a.has(k), k in a, b.has(k)]", "true", 3),
		Operation.new("[(.get {a} {k}) (.get {a} {k} {v})]", "return [a.get(k), a.get(k, v)]", "true", 3),
		Operation.new("[(.get-or-add {a} {k} {v})]", "return [a.get_or_add(k, v)]", "true", 2),
		Operation.new("[(.erase {a} {k}) (.has {a} {k})]", "return [a.erase(k), a.has(k)]", "true", 4),
		Operation.new("[(.size {a}) (.is-empty {a}) (len {b})]", "return [a.size(), a.is_empty(), b.size()]"),
		Operation.new("[(.keys {a}) (.values {a})]", "return [a.keys(), a.values()]"),
		Operation.new(
			"(let [got (Array)] (for-each [key {a}] (got.append key) (got.append (at {a} key))) [got])",
			"var got = []\n\tfor key in a: got += [key, a[key]]\n\treturn [got]"),
		Operation.new(
			"(let [got (Array)] (for-each [key {a}] (got.append key) (when (.has {b} key) (.erase {a} key)) (.erase {a} {k})) [got])",
			"return visit(a, func(key):\n\t\tif b.has(key): a.erase(key)\n\t\ta.erase(k))"),
		Operation.new(
			"(let [copy (.duplicate {a})] (set! (at copy {k}) {v}) (.clear {b}) [copy])",
			"var copy = a.duplicate(); copy[k] = v; b.clear(); return [copy]", "takes(like(a), k, v)"),
	]


## A literal that repeats its first key.
func literal_of(first: String, second: String) -> Operation:
	var keys := [first, second, first]
	return Operation.new(
		"(let [made : {T} #map{%s (at {a} {k}) %s {v} %s {v} }] [made])" % keys,
		"return [literal([%s, a[k], %s, v, %s, v])]" % keys, "a.has(k)", 2)


func path_operations() -> Array:
	return [
		Operation.new("[{a}.name]", "return [a.name]", "a.has(&'name')", 2),
		Operation.new("(set! {a}.name {v}) [{a}.name]", "a.name = v; return [a.name]", "takes(a, &'name', v)", 2),
		Operation.new("(set! {a}.max-hp {v}) [{a}.max-hp]", "a.max_hp = v; return [a.max_hp]", "takes(a, &'max_hp', v)"),
		Operation.new('[(.get {a} "name") (.get {a} :a) (.has {a} 1) (.has {a} 1.0)]', 'return [a.get("name"), a.get(&"a"), a.has(1), a.has(1.0)]'),
		Operation.new('(set! (at {a} "a") {v}) [0]', 'a["a"] = v; return [0]', 'takes(a, "a", v)'),
		Operation.new(
			'[#map{"a" 1 :a {v} 1 2 "b" {k} 1 5}]', 'return [literal(["a", 1, &"a", v, 1, 2, "b", k, 1, 5])]', "typed_only"),
	]


## Tables grow through each of their sizes, and are searched after erasures have moved their entries.
func in_bulk() -> void:
	var twin: Object = gdscript(BULK_TWINS).new()
	for key: String in ["int", "cstr", "StringName", "Vector2i", "Vector3i", "float"]:
		var typing := _values.typing(key)
		var keys := Array([], typing[0], typing[1], typing[2])
		for index: int in 50_000 if key == "int" else 2000:
			keys.append(key_at(key, index))
		for kind: Kind in [kind_of("Variant", "Variant"), kind_of(key, "int")]:
			var ours := ours_of(BULK.format({T = kind.type, K = key}))
			for size: int in [0, 1, 4, 10, 18, 36, 73, 145, 292, 600] + ([keys.size()] if kind.key == "Variant" else [2000]):
				agree(churn(ours, kind, keys, size), churn(twin, kind, keys, size), "%d %s keys in %s" % [size, key, kind.type])


func key_at(type: String, index: int) -> Variant:
	match type:
		"int": return [index, -index, index << 32, random.randi() << 31][index % 4]
		"float": return index * 0.25
		"Vector2i": return Vector2i(index % 61 - 30, index / 61)
		"Vector3i": return Vector3i(index % 13, -(index / 13 % 17), index / 221)
	return ("k%d" if index % 3 else "é%d") % index


func churn(object: Object, kind: Kind, keys: Array, size: int) -> Array:
	var table: Dictionary = kind.empty.duplicate()
	object.fill(table, keys.slice(0, size), 10)
	var seen := [object.drop_keys(table, keys.slice(0, size + 5, 3)), object.probe(table, keys.slice(0, size + 20))]
	object.tally(table, keys.slice(0, size + 5, 2))
	seen += [hash(table), object.drop_keys(table, keys.slice(size >> 4, size)), object.probe(table, keys.slice(0, size, 5))]
	return seen + [table]
