extends SceneTree
## What the three runs share: a node for each generated sample, and the comparison of leaves.

var carriers: Array[Node] = []
var failures := 0


func _init() -> void:
	while DirAccess.dir_exists_absolute("res://sample_%d" % carriers.size()):
		var carrier: Node = load("res://sample_%d/carrier.tur" % carriers.size()).new()
		carrier.name = "sample_%d" % carriers.size()
		carriers.append(carrier)
		root.add_child(carrier)


## `found` is the leaves of what arrived, or why nothing did. The engine's text sorts dictionaries
## and rounds some floats, so a route through it may give what it gives to GDScript.
func compare(route: String, carrier: Node, index: int, found: Variant, is_text := false) -> void:
	var wanted: Array = carrier.wanted(index)
	if not (found is Array and is_same_value(found, wanted, is_text)):
		failures += 1
		push_error("%s, value %d, through %s:\nwanted %s\nfound  %s"
				% [carrier.name, index, route, var_to_str(wanted).replace("\n", ""), var_to_str(found).replace("\n", "")])


func is_same_value(found: Variant, wanted: Variant, is_text: bool) -> bool:
	if typeof(found) != typeof(wanted):
		return false
	match typeof(found):
		TYPE_OBJECT:
			return found == wanted
		TYPE_ARRAY:
			return found.size() == wanted.size() and range(found.size()).all(
					func(index: int) -> bool: return is_same_value(found[index], wanted[index], is_text))
		TYPE_DICTIONARY:
			var keys: Array = wanted.keys()
			return found.size() == keys.size() and (is_text or found.keys() == keys) and keys.all(
					func(key: Variant) -> bool: return key in found and is_same_value(found[key], wanted[key], is_text))
	var bytes := var_to_bytes(found)
	return bytes == var_to_bytes(wanted) or is_text and bytes == var_to_bytes(str_to_var(var_to_str(wanted)))
