extends Case
## The inspector asks an object for its methods, with their default arguments.


func run() -> void:
	var gun: Node = adopt(compile("""(defgodot-script Gun :extends Node
  (defn fire [shots : int (power : float 1.5) (sound : cstr "bang") (aim : Vector2 Vector2/UP)] nil))""").new())
	var methods := gun.get_method_list().filter(func(method): return method.name == "fire")
	equal(methods[0].default_args, [1.5, "bang", Vector2.UP])
