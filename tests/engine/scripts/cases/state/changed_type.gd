extends Case
## State is carried over an edit that changes its type, and a loss is reported. A variable that
## still holds its first value has nothing to lose.

const SOURCE := """(defstruct Gem [%s carats : int])
(def ^mut luck %s)
(def ^mut best (Gem %s 0))
(def gems : (Vec Gem) [])
(def prices : (MutableMap cstr Gem) (mutmap-new))
(def ^mut title %s)
(def ^mut unused %s)
(def SAMPLES [(Gem %s 1)])
(defgodot-script Mine :extends RefCounted
  (defn dig [] (set! title %s) (inc! luck 3) (set! best.carats 8) (vec-push! gems best) (set! (at prices "ruby") best))
  (defn state [] : String (str luck " " (inspect best) " " (inspect gems) " " (inspect (at prices "ruby")) " " (inspect SAMPLES))))"""


func run() -> void:
	var script := compile(SOURCE % ["", "0", "", "0", "0", "", "1"])
	var mine: RefCounted = script.new()
	mine.dig()
	script.source_code = SOURCE % ["cut : int", "0.5", "2", '"none"', '"new"', "6", '"miner"']
	equal(script.reload(true), OK)
	expect_error("`title` starts afresh", ".tur:6")
	equal(mine.state(), "3 (Gem :cut 2 :carats 8) [(Gem :cut 0 :carats 8)] (Gem :cut 0 :carats 8) [(Gem :cut 6 :carats 1)]")
