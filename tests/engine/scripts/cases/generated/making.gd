extends "_comparison.gd"
## `Class/new` of a script makes what GDScript's `new` makes of its twin, and the object ends alike.

const BASES := ["RefCounted", "Resource", "Object", "Node", "Node2D"]

const PARENT := """(defgodot-script Parent :extends {base}
  :fields ((first : int 3) (items : Array) (events : Array))
  (defn _init [log : Array (count : int 5) (label : cstr "none")]
    (set! events log)
    (items.append count)
    (log.append ["init" first count label (items.size) (not= (get-script) nil)])
    (when (< count 0) (panic "negative"))
    (set! first count))
  (defn _notification [what : int] (events.append ["parent" what first])))
"""
## The twins leave out notification 3, which follows `PREDELETE` and is not in the API.
const PARENT_TWIN := """extends {base}
var first := 3
var items := []
var events := []
func _init(log: Array, count: int = 5, label: String = "none"):
	events = log
	items.append(count)
	log.append(["init", first, count, label, items.size(), get_script() != null])
	if count < 0: return
	first = count
func _notification(what): if what != 3: events.append(["parent", what, first])
"""
const CHILD := """(defgodot-script Child :extends "{parent}"
  :fields ((second : int (+ first 1)))
  (defn _init [log : Array (count : int 6) (label : cstr "child")]
    (log.append ["child" second])
    (super log count label))
  (defn _notification [what : int] (events.append ["child" what second])))
"""
const CHILD_TWIN := """extends "{parent}"
var second := first + 1
func _init(log: Array, count: int = 6, label: String = "child"):
	log.append(["child", second])
	super(log, count, label)
func _notification(what): if what != 3: events.append(["child", what, second])
"""
const MAKER := """(def Parent (preload "{parent}"))
(def Child (preload "{child}"))
(defn parent1 [log : Array count : int label : cstr] : Array [(Parent/new log)])
(defn parent2 [log : Array count : int label : cstr] : Array [(Parent/new log count)])
(defn parent3 [log : Array count : Variant label : Variant] : Array [(Parent/new log count label)])
(defn child1 [log : Array count : int label : cstr] : Array [(Child/new log)])
(defn child3 [log : Array count : int label : cstr] : Array [(Child/new log count label)])
(defn tests [made : Variant] : Array [(is? made Parent) (is? made Child) (is? made {base}) (is? made Node)])
(defn brief [log : Array count : int]
  (for-range [turn 0 count]
    (let [made (Child/new log turn)] (log.append made.first) {end})
    (log.append "next")))
"""
const MAKER_TWIN := """const Parent = preload("{parent}")
const Child = preload("{child}")
func parent1(log, _count, _label): return [Parent.new(log)]
func parent2(log, count, _label): return [Parent.new(log, count)]
func parent3(log, count, label): return [Parent.new(log, count, label)]
func child1(log, _count, _label): return [Child.new(log)]
func child3(log, count, label): return [Child.new(log, count, label)]
func tests(made): return [made is Parent, made is Child, made is {base}, made is Node]
func once(log, turn): var made = Child.new(log, turn); log.append(made.first); {end}
func brief(log, count):
	for turn in count:
		once(log, turn)
		log.append("next")
"""


class Scripts:
	var maker: Object
	var parent: Script
	var child: Script


func compare() -> void:
	least_checks = 750
	for base: String in BASES:
		var is_counted := ClassDB.is_parent_class(base, "RefCounted")
		var ours := side(base, "tur", [PARENT, CHILD, MAKER], "" if is_counted else "(made.free)")
		var theirs := side(base, "gd", [PARENT_TWIN, CHILD_TWIN, MAKER_TWIN], "pass" if is_counted else "made.free()")
		hush()
		var before := object_count()
		for turn: int in 150:
			var method: String = pick(["parent1", "parent2", "parent3", "child1", "child3"])
			var args := [pick([0, 7, GREATEST, -1]), pick(["", "é😀"])]
			if method == "parent3" and chance(0.5):
				args = [2.9, &"named"]
			agree(life(ours, method, args), life(theirs, method, args), "%s of a %s" % [method, base], args)
		var logs := [[], []]
		ours.maker.brief(logs[0], 300)
		theirs.maker.brief(logs[1], 300)
		agree(logs[0], logs[1], "brief lives of a " + base)
		for args: Array in [["a", "b"], [1, 2], [null, ""]]:
			var log := []
			agree([ours.maker.parent3(log, args[0], args[1]), log], [[], []], "wrong arguments for a " + base, args)
		agree(object_count(), before, "the count of objects after making each " + base)
		Engine.print_error_messages = true


func side(base: String, extension: String, sources: Array, end: String) -> Scripts:
	var made := Scripts.new()
	var names := {base = base, end = end}
	for index: int in 3:
		var role: String = ["parent", "child", "maker"][index]
		names[role] = write("%s_%s.%s" % [base.to_lower(), role, extension], sources[index].format(names))
	made.parent = load(names.parent)
	made.child = load(names.child)
	made.maker = load(names.maker).new()
	return made


## All that can be seen of one object, from its making to its end.
func life(of: Scripts, method: String, args: Array) -> Array:
	var log := []
	var held: Array = of.maker.callv(method, [log] + args)
	if held.is_empty():
		return [log]
	var id: int = held[0].get_instance_id()
	var seen := look_at_object(of, held)
	held.clear()
	return [seen, is_instance_id_valid(id), log]


func look_at_object(of: Scripts, held: Array) -> Array:
	var made: Object = held[0]
	var seen := [made.get_class(), made.get_script() == of.parent, made.get_script() == of.child, made.first, made.items]
	seen += [is_instance_of(made, of.parent), is_instance_of(made, of.child), of.maker.tests(made), made.get("second")]
	made.notification(12345)
	made.notification(12346, true)
	if made is Node:
		seen.append(made.name)
		add_child(made)
		remove_child(made)
	if made is RefCounted:
		seen.append(references(held))
	else:
		made.free()
	return seen


func references(held: Array) -> int:
	return held[0].get_reference_count()
