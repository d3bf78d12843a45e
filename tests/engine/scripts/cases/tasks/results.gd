extends Case
## A call that has to wait gives its result, or an error, and never a zero.

signal wake

const BASE := """(defn pause [wake : Signal] (await wake) nil)
(defgodot-script Base :extends RefCounted :fields ((stored : (fn [] nil) (fn [] nil)) (told : cstr))
  (defn price [wake : Signal] : int 1)
  (defn bill [wake : Signal] : int (* 2 (price wake)))
  (defn browse [wake : Signal] (price wake) (set! told "went on"))
  (defn words [wake : Signal] : (Array cstr) (for-each [_ 2] (pause wake)) ["late"])
  (defn first-word [wake : Signal] : cstr (at (words wake) 0))
  (defn places [wake : Signal] : Vector2 (at (map [1.0] (fn [x] (pause wake) (Vector2 x 2))) 0))
  (defn store [wake : Signal] (set! stored (fn [] (pause wake))))
  (defn unforeseen [] : cstr (stored) "lost")
  (defn prompt [wake : Signal] : cstr (wake.connect (fn [] (pause wake)) CONNECT_ONE_SHOT) "now"))"""


func run() -> void:
	write("base.tur", BASE)
	var heir: RefCounted = load(write("heir.tur", """(defgodot-script Heir :extends "base.tur"
  (defn price [wake] (when (not (wake.is-null)) (await wake)) 21))""")).new()
	equal(heir.bill(Signal()), 42)
	equal(await woken(heir.bill(wake)), 42)
	heir.browse(wake)
	equal(heir.told, "went on")

	equal(await woken(heir.first_word(wake)), "late")
	equal(await woken(heir.places(wake)), Vector2(1, 2))
	var results := {}
	for method: Dictionary in heir.get_method_list():
		results[method.name] = method.return.type
	equal([results.words, results.prompt], [TYPE_NIL, TYPE_STRING])

	heir.store(wake)
	heir.unforeseen()
	expect_error("has to wait", "base.tur:1")

	var asker: RefCounted = compile("""(defn asks [other : Variant wake : Signal] : int
  (if (.price other wake) 1 2))""").new()
	for other: Object in [heir, self]:
		asker.asks(other, wake)
		expect_error("result is not ready", ".tur:2")
	equal(asker.asks(heir, Signal()), 1)
	wake.emit()

	refuse("""(defgodot-script Slow :extends Control
  (defn _has-point [point] (await resized) true))""", "needs its result at once", 2)
	refuse("""(defgodot-script Hasty :extends Node (defn ask [] : int (await ready) 1)
  (defn tell [] (print "it is " (ask))))""", "not ready yet", 2)


func price(source: Signal) -> int:
	await source
	return 0


func woken(call: Variant) -> Variant:
	for _time: int in 2:
		wake.emit.call_deferred()
	var result: Variant = await call
	await frames()
	return result
