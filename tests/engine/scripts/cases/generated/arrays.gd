extends "_comparison.gd"
## Compares random sequences of operations on every kind of array with GDScript's.

const Sequences := preload("_sequences.gd")
const Values := preload("_values.gd")
const Kind := Sequences.Kind
const Operation := Sequences.Operation

const ELEMENTS := [
	"int", "float", "bool", "cstr", "StringName", "Vector2", "Vector2i", "Vector3", "Vector3i", "Color", "Transform3D",
	"Array", "Dictionary", "Node", "RefCounted", "Token",
]
const WITH_CLOSURES := ["Variant", "int", "float", "cstr", "Vector2", "Node", "Token"]
const PACKED := {
	TYPE_PACKED_BYTE_ARRAY: "int", TYPE_PACKED_INT32_ARRAY: "int", TYPE_PACKED_INT64_ARRAY: "int",
	TYPE_PACKED_FLOAT32_ARRAY: "float", TYPE_PACKED_FLOAT64_ARRAY: "float", TYPE_PACKED_STRING_ARRAY: "cstr",
	TYPE_PACKED_VECTOR2_ARRAY: "Vector2", TYPE_PACKED_VECTOR3_ARRAY: "Vector3", TYPE_PACKED_COLOR_ARRAY: "Color",
	TYPE_PACKED_VECTOR4_ARRAY: "Vector4",
}

const HELPERS := """
const typed_only = true
func inside(a, k): return k >= -a.size() and k < a.size()
func writable(a): return a is not Array or not a.is_read_only()
func takes(a, v):
	if a is not Array: return true
	var trial = a.slice(0, 0)
	trial.append(v)
	return writable(a) and trial.size() == 1
func may_be_null(): return kind.value in ["Variant", "Node", "RefCounted", "Token"]
func like(a, items):
	if kind.value == "Variant": return items
	var made = kind.empty.duplicate()
	for item in items: made.append(item)
	return made
func visit(a, change):
	var seen = []
	for element in a:
		seen.append(element)
		if not change.call(seen): return []
	return [seen]
"""

const DEATHS := """
(defn overwrite [a : {T} note : Callable] (note.call 1) (set! (at a 0) (at a 1)) (note.call 2) (set! (at a -1) nil) (note.call 3))
(defn pop [a : {T} note : Callable] (a.pop-back) (note.call 1) (a.pop-front) (note.call 2))
(defn cut [a : {T} note : Callable] (a.resize 3) (note.call 1) (a.remove-at 1) (note.call 2) (a.clear) (note.call 3))
(defn keep [a : {T} note : Callable] (let [kept (at a 1)] (a.clear) (note.call 1) (note.call (= kept nil))))
(defn share [a : {T} note : Callable]
  (let [copy (a.duplicate)] (set! (at a 0) nil) (note.call 1) (a.clear) (note.call 2) (set! (at copy 2) nil) (note.call 3)))
"""
const DEATH_TWINS := """
func overwrite(a, note): note.call(1); a[0] = a[1]; note.call(2); a[-1] = null; note.call(3)
func pop(a, note): drop(a.pop_back); note.call(1); drop(a.pop_front); note.call(2)
func cut(a, note): a.resize(3); note.call(1); a.remove_at(1); note.call(2); a.clear(); note.call(3)
func keep(a, note): var kept = a[1]; a.clear(); note.call(1); note.call(kept == null)
func share(a, note): var copy = a.duplicate(); a[0] = null; note.call(1); a.clear(); note.call(2); copy[2] = null; note.call(3)
func drop(take): take.call()
"""


class Mortal:
	var label: String
	var events: Array

	func _notification(what: int) -> void:
		if what == NOTIFICATION_PREDELETE:
			events.append(label)


func compare() -> void:
	least_checks = 18000
	var values := Values.new(self)
	var common := common_operations()
	var plain := common + array_operations()
	var sequences := Sequences.new(self, plain, HELPERS)
	var bare := kind_of("Array", "Variant", [], values)
	var loose := kind_of("Variant", "Variant", [], values)
	var untyped := plain.filter(func(it: Operation) -> bool: return "typed_only" not in it.needs)
	var bare_steps := sequences.compile_steps(bare, plain)
	var loose_steps := sequences.compile_steps(loose, untyped)
	var kinds := [bare]
	for element: String in ELEMENTS:
		var typing := values.typing(element)
		kinds.append(kind_of("(Array %s)" % element, element, Array([], typing[0], typing[1], typing[2]), values))
	hush()
	for kind: Kind in kinds:
		var own := plain if kind.value in WITH_CLOSURES else plain.slice(0, -4)
		sequences.run_steps(bare_steps if kind == bare else sequences.compile_steps(kind, own), kind, kind, own, 400)
		sequences.run_steps(bare_steps, bare, kind, plain, 200)
		sequences.run_steps(loose_steps, loose, kind, untyped, 150)
		sequences.run_programs(kind, plain.slice(0, common.size() + 5), 3 if kind.value in ["Variant", "int"] else 1, 14)

	# A packed array's methods refuse a value of another type only in a debug build.
	loose.values = []
	untyped = untyped.filter(func(it: Operation) -> bool: return it in common)
	for type: int in PACKED:
		var kind := kind_of(type_string(type), PACKED[type], type_convert([], type), values)
		sequences.run_steps(sequences.compile_steps(kind, common), kind, kind, common, 400)
		sequences.run_steps(loose_steps, loose, kind, untyped, 150)
		sequences.run_programs(kind, common, 1, 14)
	Engine.print_error_messages = true
	deaths()
	refusals()


func kind_of(type: String, element: String, empty: Variant, values: Values) -> Kind:
	var kind := Kind.new()
	kind.type = type
	kind.key = "int"
	kind.value = element
	kind.empty = empty
	kind.values = values.of[element]
	return kind


## Those that packed arrays have too.
func common_operations() -> Array:
	return [
		Operation.new("[(at {a} {k})]", "return [a[k]]", "inside(a, k)", 4),
		Operation.new("(set! (at {a} {k}) {v}) [(at {a} {k})]", "a[k] = v; return [a[k]]", "inside(a, k) and writable(a)", 5),
		Operation.new("(.append {a} {v}) [(len {a})]", "a.append(v); return [a.size()]", "takes(a, v) and typed_only", 8),
		Operation.new("(.push-back (:: {a} Variant) {v}) [0]", "a.push_back(v); return [0]", "true", 3),
		Operation.new(
			"(set! (at {a} {k}) (at {b} -1)) [(at {b} 0)]", "a[k] = b[-1]; return [b[0]]",
			"inside(a, k) and b.size() > 0 and writable(a)", 2),
		Operation.new("[(.size {a}) (.is-empty {a}) (len {b})]", "return [a.size(), a.is_empty(), b.size()]"),
		Operation.new(
			"[(.has {a} {v}) (contains? {a} {v}) (.find {a} {v}) (.find {a} {v} {k}) (.count {a} {v})]",
			"return [a.has(v), v in a, a.find(v), a.find(v, k), a.count(v)]", "true", 3),
		Operation.new("(when (= (mod {k} 3) 0) (.clear {a})) [(len {a})]", "if k % 3 == 0: a.clear()\n\treturn [a.size()]"),
		# The engine leaves the new elements of some packed arrays as it finds them.
		Operation.new(
			"(let [size (len {a})] (.resize {a} (mod {k} 9)) (when (not (is? (:: {a} Variant) Array)) (for-range [i size (len {a})] (set! (at {a} i) {v}))) [size])",
			"var size = a.size(); a.resize(k % 9)\n\tif a is not Array: for i in range(size, a.size()): a[i] = v\n\treturn [size]", "k % 9 >= 0"),
		Operation.new("(let [made : {T} [{v} (at {a} {k}) {v}]] [made])", "return [like(a, [v, a[k], v])]", "inside(a, k) and typed_only"),
		Operation.new(
			"(let [copy (.duplicate {a})] (set! (at copy {k}) {v}) (set! (at {a} 0) (at copy -1)) [copy])",
			"var copy = a.duplicate(); copy[k] = v; a[0] = copy[-1]; return [copy]", "inside(a, k) and writable(a)", 2),
		Operation.new(
			"(let [got (Array)] (for-each [e {a}] (got.append e) (set! (at {a} -1) {v})) [got])",
			"return visit(a, func(_seen):\n\t\tif not writable(a): return false\n\t\ta[-1] = v; return true)", "typed_only"),
		Operation.new(
			"(let [got (Array)] (for-each [e {a}] (got.append e) (when (< (len got) 6) (.append {a} e))) [got])",
			"return visit(a, func(seen):\n\t\tif seen.size() < 6: a.append(seen[-1])\n\t\treturn writable(a))", "typed_only"),
		Operation.new("(let [got (Array)] (for-each [e {a}] (got.append e)) [got])", "return visit(a, func(_seen): return true)"),
	]


## The first five are used in whole programs too, and the last four take closures.
func array_operations() -> Array:
	var gives := "(a.size() > 0 or may_be_null()) and typed_only"
	var takes := "(a.size() > 0 and writable(a) or may_be_null()) and typed_only"
	return [
		Operation.new("[(.pop-back {a})]", "return [a.pop_back()]", takes, 2),
		Operation.new("[(.pop-front {a})]", "return [a.pop_front()]", takes, 2),
		Operation.new("[(.back {a}) (.front {a})]", "return [a.back(), a.front()]", gives, 2),
		Operation.new("(.erase {a} {v}) [(len {a})]", "a.erase(v); return [a.size()]", "true", 2),
		Operation.new("[(.pop-back (:: {a} Variant)) (.front (:: {a} Variant))]", "return [a.pop_back(), a.front()]"),
		Operation.new(
			"(let [got (Array)] (for-each [e {a}] (got.append e) (.resize {a} (- (len {a}) 1))) [got])",
			"return visit(a, func(_seen): a.resize(a.size() - 1); return true)", "typed_only"),
		Operation.new(
			"(let [was (.duplicate {a})] (.sort-custom {a} (fn [p q] (> (was.find p) (was.find q)))) [0])",
			"var was = a.duplicate(); a.sort_custom(func(p, q): return was.find(p) > was.find(q)); return [0]",
			"writable(a) and typed_only"),
		Operation.new(
			"(let [^mut n 0] [(.filter {a} (fn [e] (inc! n) (.has {b} e))) (.map {a} (fn [e] : Array [e {v}])) n])",
			"return [a.filter(func(e): return b.has(e)), a.map(func(e): return [e, v]), a.size()]", "typed_only"),
		Operation.new(
			"(let [got (Array)] [(.any {a} (fn [e] (got.append e) (.has {b} e))) (.all {a} (fn [e] (got.append e) (.has {b} e))) got])",
			"var got = []; var test = func(e): got.append(e); return b.has(e)\n\treturn [a.any(test), a.all(test), got]", "typed_only"),
		Operation.new(
			"[(.reduce {a} (fn [sum : Array e : Variant] : Array (+ sum (:: [e] Array))) (Array))]",
			"return [a.reduce(func(sum, e): return sum + [e], [])]"),
	]


## A typed array that a script sees as a bare one refuses another type aloud.
func refusals() -> void:
	var ours := ours_of("(defn put [a : Array v : Variant] (set! (at a 0) v))")
	var numbers: Array[int] = [1]
	ours.put(numbers, "two")
	expect_error("TypedArray of type 'int'")
	expect_error('validate(value, "set")')
	equal(numbers[0], 1)


## An object goes at the operation that takes its last reference.
func deaths() -> void:
	var twin: Object = gdscript(DEATH_TWINS).new()
	for type: String in ["Array", "(Array RefCounted)", "Variant"]:
		var ours := ours_of(DEATHS.format({T = type}).replace("[a : Variant", "[^mut a : Variant"))
		for method: String in ["overwrite", "pop", "cut", "keep", "share"]:
			agree(events_of(ours, method, "(" in type), events_of(twin, method, "(" in type), "%s on %s" % [method, type])


func events_of(object: Object, method: String, is_typed: bool) -> Array:
	var events := []
	var mortals := Array([], TYPE_OBJECT, &"RefCounted", null) if is_typed else []
	for label: String in "abcde":
		var mortal := Mortal.new()
		mortal.label = label
		mortal.events = events
		mortals.append(mortal)
	object.call(method, mortals, func(event: Variant) -> void: events.append(event))
	events.append("returned")
	mortals = []
	return events.duplicate()
