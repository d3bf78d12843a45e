extends Case
## `new` makes a counted object unless the script says otherwise.


func run() -> void:
	var counted: Object = compile("(defgodot-script Loose (defn one [] : int 1))").new()
	equal(counted.get_class(), "RefCounted")
	var plain: Object = compile("(defgodot-script Plain :extends Object (defn one [] : int 1))").new()
	equal(plain.get_class(), "Object")
	plain.free()
