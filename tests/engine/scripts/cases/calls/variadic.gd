extends Case
## The engine sees and calls a method that takes any number of arguments.

signal trio(a: int, b: int, c: int)


func run() -> void:
	var script := compile("""(defgodot-script Adder :extends RefCounted :fields ((seen : int))
  (defn _init [& first : int] (set! seen (tlength first)))
  (defn join [(glue : cstr "-") & words : cstr] : cstr
    (let [^mut text ""] (for-each [word words] (set! text (str text word glue))) text))
  (defn note [& things] (set! seen (tlength things)))
  (defn ^static count [& things : Variant] : int (tlength things))
  (defn listen [source : Signal] (source.connect note)))""")
	var adder: RefCounted = script.new(4, 5)
	equal(adder.seen, 2)
	check(adder.has_method("join"))
	equal([adder.join(), adder.join("+"), adder.join("+", "a", &"b")], ["", "", "a+b+"])
	adder.note(0.5, "two", null, self)
	equal(adder.seen, 4)
	equal(script.call("count", 1, 2), 2)
	adder.listen(trio)
	trio.emit(1, 2, 3)
	equal(adder.seen, 3)
	var listed: Dictionary = adder.get_method_list().filter(func(method): return method.name == "join")[0]
	equal([listed.args.size(), listed.flags & METHOD_FLAG_VARARG], [1, METHOD_FLAG_VARARG])
	adder.join("+", Vector2.ONE)
	expect_error("expected", ".tur:3")
