extends Case
## A method may lose its script, or the last reference to its owner, while it runs.


func run() -> void:
	var script := compile("""(defgodot-script Doomed :extends RefCounted :fields ((word : cstr "here"))
  (defn survive [action : Callable] : cstr
    (action.call)
    word))""")
	var holder := [script.new()]
	var method := Callable(holder[0], "survive")
	var id: int = holder[0].get_instance_id()
	equal(method.call(holder.clear), "here")
	check(not is_instance_id_valid(id))

	var object: RefCounted = script.new()
	equal(object.survive(object.set_script.bind(null)), "")
	expect_error("no longer runs this script", ".tur:4")
