extends Case
## `_validate-property` is asked about the script's own exports, as in GDScript.


func run() -> void:
	var ours: Object = compile("""(defgodot-script Dial :extends Node :exports ((secret : int))
  (defn _validate-property [property] (set! (at property "usage") PROPERTY_USAGE_STORAGE)))""").new()
	var script := GDScript.new()
	script.source_code = "extends Node\n@export var secret := 0\nfunc _validate_property(property): property.usage = PROPERTY_USAGE_STORAGE"
	script.reload()
	var theirs: Object = script.new()
	for name: String in ["process_mode", "secret"]:
		var usage := func(object): return object.get_property_list().filter(func(p): return p.name == name)[0].usage
		equal([name, usage.call(ours)], [name, usage.call(theirs)])
	ours.free()
	theirs.free()
