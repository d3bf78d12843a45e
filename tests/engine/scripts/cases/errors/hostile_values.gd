extends Case
## Values that the engine itself would trust end in a script error or the right result.


func run() -> void:
	var object: Object = compile("""
(defn divide [a : Variant b : Variant] : Variant (/ a b))
(defn shrink [items : Array] : int
  (let [^mut seen 0] (for-each [item items] (inc! seen) (items.pop-back)) seen))
(defn store [items : Array value : Variant] (set! (at items 0) value))
(defn ask [thing : Variant] : Variant (.substr thing))
(defn run [action : Callable] : Variant (action.call 1 2))
(defn wait [thing : Variant] (await thing))
(defn text [word : cstr] : cstr word)
(defn visit [things : Variant] (for-each [thing things] nil))
""").new()
	equal(object.divide(-9223372036854775807 - 1, -1), -9223372036854775807 - 1)
	object.divide(1, 0)
	expect_error("zero", ".tur:2")
	object.divide("a", [])
	expect_error("String and Array", ".tur:2")
	equal(object.shrink([1, 2, 3, 4]), 2)

	var frozen := [1]
	frozen.make_read_only()
	object.store(frozen, 2)
	expect_error("read-only", ".tur:5")
	object.ask("text")
	expect_error("argument", ".tur:6")
	object.run(Callable())
	expect_error("null", ".tur:7")
	object.run(func() -> void: pass)
	expect_error("argument", ".tur:7")
	object.wait(Signal())
	expect_error("null", ".tur:8")
	equal(object.text("\ufeff😀"), "\ufeff😀")
	object.visit(1 << 60)
	expect_error("at most", ".tur:10")
	object.visit(true)
	expect_error("bool", ".tur:10")
