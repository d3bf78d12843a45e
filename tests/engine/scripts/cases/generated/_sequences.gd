extends RefCounted
## Random sequences of operations on containers of one kind, in a script and on GDScript's twins.
##
## Both sides hold the same objects, so each must change their reference counts by as much.

const Comparison := preload("_comparison.gd")

## Where a generated program keeps containers: two typed locals, a field and a Variant.
const HOLDERS := ["x", "y", "held", "loose"]
## How many keys and values a generated program is given.
const GIVEN := 4


class Kind:
	## The types, as Turmeric writes them.
	var type: String
	var key: String
	var value: String
	var empty: Variant
	## None for an array, whose keys are indices.
	var keys: Array
	var values: Array


## Both texts give an Array, and may use the containers `{a}` and `{b}`, a key `{k}` and a value `{v}`.
class Operation:
	var ours: String
	var theirs: String
	## What must hold, in GDScript, for it not to fail.
	var needs: String
	## How often it is picked.
	var weight: int
	var twin: Callable

	func _init(our_text: String, their_text: String, condition := "true", often := 1) -> void:
		ours = our_text
		theirs = their_text
		needs = condition
		weight = often


var _case: Comparison
var _twins: Object


## `helpers` is GDScript that the operations use. Its `kind` is the Kind as the script sees it.
func _init(case: Comparison, operations: Array, helpers: String) -> void:
	_case = case
	var source := "var kind\n" + helpers
	for index: int in operations.size():
		var operation: Operation = operations[index]
		var body := ("\tif not (%s): return []\n\t%s\n" % [operation.needs, operation.theirs]).format(_names())
		source += "func f%d(a, b, k, v):\n%s" % [index, body]
	_twins = case.gdscript(source).new()
	for index: int in operations.size():
		operations[index].twin = Callable(_twins, "f%d" % index)


## A function for each operation, whose parameters have the kind's types.
func compile_steps(kind: Kind, operations: Array) -> Object:
	var source := ""
	var params := "a : %s b : %s k : %s v : %s" % [kind.type, kind.type, kind.key, kind.value]
	for index: int in operations.size():
		source += "(defn f%d [%s] : Array %s)\n" % [index, params, operations[index].ours.format(_names({T = kind.type}))]
	return _case.ours_of(_declared(kind, source, ""))


## Calls those functions in random order. Containers of `kind` are seen as `view`, and the engine
## duplicates them and makes them read-only in between.
func run_steps(ours: Object, view: Kind, kind: Kind, operations: Array, count: int) -> void:
	_twins.kind = view
	var choices := _weighted(operations)
	var counted := _counted(kind.keys + kind.values + view.keys + view.values)
	var mine := [kind.empty.duplicate(), kind.empty.duplicate()]
	var other := [kind.empty.duplicate(), kind.empty.duplicate()]
	for _turn: int in count:
		var side := _case.random.randi() % 2
		if _case.chance(0.2) or mine[side].size() > 60:
			var source := side if typeof(kind.empty) <= TYPE_ARRAY and mine[side].is_read_only() else 1 - side
			var locks := typeof(kind.empty) <= TYPE_ARRAY and _case.chance(0.15)
			for pair: Array in [mine, other]:
				pair[side] = (kind.empty if pair[source].size() > 60 else pair[source]).duplicate()
				if locks:
					pair[side].make_read_only()
		var index: int = _case.pick(choices)
		var operation: Operation = operations[index]
		var key: Variant = _key(view if view.key != "Variant" or _case.chance(0.2) else kind, mine[side])
		var value: Variant = _case.pick((view if view.values and _case.chance(0.2) else kind).values)
		var use := "%s on %s as %s with %s keys" % [operation.ours, kind.type, view.type, view.key]
		var calls := [Callable(ours, "f%d" % index), operation.twin]
		if not _step(calls, [mine[side], mine[1 - side], key, value], [other[side], other[1 - side], key, value], counted, use):
			return


## A function of its own, since GDScript's temporaries hold references until they are overwritten.
func _step(calls: Array, mine: Array, other: Array, counted: Array, use: String) -> bool:
	var before := _counts(counted)
	var got: Array = calls[0].callv(mine)
	var between := _counts(counted)
	var wanted: Variant = calls[1].callv(other)
	var after := _counts(counted)
	for at: int in counted.size():
		after[at] -= between[at]
		between[at] -= before[at]
	return _case.agree([got, mine[0], mine[1], between], [wanted, other[0], other[1], after], use, mine.slice(2))


## Compiles whole sequences, each into one function. The last operation of some must fail.
func run_programs(kind: Kind, operations: Array, count: int, length: int) -> void:
	_twins.kind = kind
	var programs := []
	var source := ""
	for index: int in count:
		programs.append(_program(kind, operations, length, _case.chance(0.5)))
		var params := "seen : Array a : %s b : %s" % [kind.type, kind.type]
		for at: int in GIVEN:
			params += " k%d : %s v%d : %s" % [at, kind.key, at, kind.value]
		source += "(defn f%d [%s] : bool (set! held b) (let [^mut x a ^mut y (b.duplicate) ^mut loose : Variant a]\n%s\ntrue))\n" % [
			index, params, "\n".join(programs[-1].lines)]
	var ours := _case.ours_of(_declared(kind, source, "(held : %s)" % kind.type))
	for index: int in count:
		var program: Dictionary = programs[index]
		var seen := []
		var given := [kind.empty.duplicate(), kind.empty.duplicate()]
		var has_ended: bool = ours.callv("f%d" % index, [seen] + given + program.given)
		for at: int in program.seen.size():
			var shown := "%s in %s" % [program.sources[at], kind.type]
			if not _case.agree(seen.slice(at, at + 1), [program.seen[at]], shown, program.given):
				print("\n".join(program.lines))
				return
		_case.agree([has_ended, given], [program.ends, program.containers], program.lines[-1] + " in " + kind.type, program.given)


## Writes a program while it runs the twins, and so knows which operations succeed.
func _program(kind: Kind, operations: Array, length: int, should_fail: bool) -> Dictionary:
	var containers := [kind.empty.duplicate(), kind.empty.duplicate()]
	var state := {x = containers[0], y = kind.empty.duplicate(), held = containers[1], loose = containers[0]}
	var program := {lines = [], sources = [], seen = [], given = [], ends = true, containers = containers}
	for at: int in GIVEN:
		program.given += [_case.pick(kind.keys) if kind.keys else at - 2, _case.pick(kind.values)]
	var choices := _weighted(operations)
	for _attempt: int in length * 3:
		var a: String = _case.pick(HOLDERS)
		var b: String = _case.pick(HOLDERS.slice(0, 3))
		var is_full: bool = program.lines.size() >= length
		if is_full and not should_fail:
			break
		if not is_full and _case.chance(0.15):
			var copies := _case.chance(0.7)
			state[a] = state[b].duplicate() if copies else state[b]
			program.lines.append(("(set! %s (.duplicate %s))" if copies else "(set! %s %s)") % [a, b])
			continue
		var operation: Operation = operations[_case.pick(choices)]
		if a == "loose" and operation.needs.contains("typed_only"):
			continue
		var k := _case.random.randi() % GIVEN
		var v := _case.random.randi() % GIVEN
		var key: Variant = program.given[2 * k]
		var names := {a = a, b = b, k = "k%d" % k, v = "v%d" % v, T = kind.type}
		if not kind.keys and _case.chance(0.6):
			key = _key(kind, state[a])
			names.k = str(key)
		var result: Array = operation.twin.call(state[a], state[b], key, program.given[2 * v + 1])
		var line := "(let [result : Array (do %s)] (seen.append (result.duplicate true)))" % operation.ours.format(names)
		if result:
			program.lines.append(line)
			program.sources.append(operation.ours.format(names))
			program.seen.append(result.duplicate(true))
		elif is_full:
			program.lines.append(line)
			program.ends = false
			return program
	program.lines.append("(seen.append [x y held loose])")
	program.sources.append("[x y held loose]")
	program.seen.append([state.x, state.y, state.held, state.loose])
	return program


func _key(kind: Kind, container: Variant) -> Variant:
	if kind.keys:
		return _case.pick(kind.keys)
	var size: int = container.size()
	return _case.random.randi_range(-size, size - 1) if size > 0 and _case.chance(0.6) else _case.index_near(size)


func _declared(kind: Kind, functions: String, fields: String) -> String:
	var uses_class := "Token" in kind.type
	var header := '(def Token (preload "%s"))\n' % _case.beside("_token.tur") if uses_class else ""
	return "%s(defgodot-script Subject :extends RefCounted :fields (%s)\n%s)" % [header, fields, functions]


func _names(more := {}) -> Dictionary:
	return more.merged({a = "a", b = "b", k = "k", v = "v"})


func _weighted(operations: Array) -> PackedInt32Array:
	var choices := PackedInt32Array()
	for index: int in operations.size():
		for _time: int in operations[index].weight:
			choices.append(index)
	return choices


func _counted(values: Array) -> Array:
	return values.filter(func(value: Variant) -> bool: return value is RefCounted)


func _counts(objects: Array) -> PackedInt32Array:
	var counts := PackedInt32Array()
	for object: RefCounted in objects:
		counts.append(object.get_reference_count())
	return counts
