extends Case
## A module's plain functions are replaced under their callers, and copied code follows its lines.

const MODULE := """(defn share [n : int] : int%s
  (/ %d n))
(defn first-of [A] [items : (Vec A) at : int] : A
  (vec-get items at))"""
const USER := """(import shared_rules :refer [share first-of])
(defgodot-script User
  (defn divide [n : int] : int
    (share n))
  (defn pick [at : int] : int
    (+ 1 (first-of (vec-of 1) at))))"""


func run() -> void:
	var path := write("shared_rules.tur", MODULE % ["", 12])
	var object: Object = load(write("shared_user.tur", USER)).new()
	equal([object.divide(3), object.pick(0)], [4, 2])

	write("shared_rules.tur", MODULE % ["\n\n", 30])
	ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
	equal(object.divide(3), 10)
	object.divide(0)
	expect_error("zero", "shared_rules.tur:4")
	object.pick(5)
	expect_error("5", "shared_rules.tur:6")
