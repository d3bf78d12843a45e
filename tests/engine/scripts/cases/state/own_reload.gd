extends Case
## A script's own reload runs its statements again and keeps its state, unless asked not to.

const SOURCE := """(def ^mut gold 5)
(set! gold (* gold 2))
(def spells : (Vec cstr) [])
(vec-push! spells "fire") %s
(def found : (Vec cstr) [])
(vec-push! found "map")
(def LIMIT (max 0 %d))
(defgodot-script Book :extends RefCounted
  (defn play [] (inc! gold) (vec-push! found "key"))
  (defn state [] : Array [gold (len spells) (len found) LIMIT]))"""


func run() -> void:
	for script: Script in [compile(SOURCE % ["", 1]), load(write("book.tur", SOURCE % ["", 1]))]:
		var book: RefCounted = script.new()
		book.play()
		equal(script.reload(true), OK)
		equal(book.state(), [11, 1, 2, 1])

		script.source_code = SOURCE % ['(vec-push! spells "ice")', 2]
		equal(script.reload(true), OK)
		equal(book.state(), [11, 2, 2, 2])

		script.source_code = SOURCE % ['(panic "torn page")', 2]
		check(script.reload(true) != OK)
		expect_error("torn page", ".tur:4")
		equal(book.state(), [11, 2, 2, 2])

		script.source_code = SOURCE % ["mistake", 2]
		check(script.reload(false) != OK)
		expect_error("mistake")
		script.source_code = SOURCE % ["(def ^mut fresh 0) (set! fresh 3)", 2]
		script.source_code = script.source_code.replace("LIMIT]", "fresh]")
		equal(script.reload(true), OK)
		equal(book.state(), [11, 1, 2, 3])

		equal(script.reload(false), OK)
		equal(book.state(), [10, 1, 1, 3])
