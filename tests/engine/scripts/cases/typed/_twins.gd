extends RefCounted
## The same numbered functions, compiled in both languages.

const Uses := preload("_uses.gd")

var _ours := ""
var _theirs := ""
var _count := 0
var _script := RefCounted.new()
var _engine: Object


## `ours` is all that follows the parameters of a `defn`, and `theirs` the body of a `func`.
func add(types: Array, ours: String, theirs: String) -> void:
	var params: PackedStringArray = []
	for type: String in types:
		params.append("%s : %s" % [Uses.PARAMETERS[params.size()], type])
	_ours += "(defn f%d [%s] %s)\n" % [_count, " ".join(params), ours]
	_theirs += "func f%d(%s): %s\n" % [_count, ", ".join(params), theirs]
	_count += 1


## A language that refuses its source fails the case.
func compile(case: Case) -> void:
	var reference := GDScript.new()
	reference.source_code = _theirs
	case.equal(reference.reload(), OK)
	_engine = reference.new()
	_script.set_script(case.compile(_ours))


func ours_at(index: int) -> Callable:
	return Callable(_script, "f%d" % index)


func theirs_at(index: int) -> Callable:
	return Callable(_engine, "f%d" % index)
