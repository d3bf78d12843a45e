extends Case
## Scripts whose definitions name each other get the same values whichever loads first.

const SUN := """(def Moon (preload "moon%d.tur"))
(def DAY (+ 1 (Moon/phases)))
(def MASS (max 30 40))
(def ^mut risings 2)
(defgodot-script Sun :extends RefCounted (defn values [] : Array [DAY Moon/TIDE]))"""
const MOON := """(def Sun (preload "sun%d.tur"))
(def PHASES (max 4 8))
(def TIDE (+ Sun/MASS Sun/risings))
(defgodot-script Moon :extends RefCounted (defn ^static phases [] : int PHASES))"""


func run() -> void:
	for order: int in 2:
		var paths := [write("sun%d.tur" % order, SUN % order), write("moon%d.tur" % order, MOON % order)]
		check(load(paths[order]).is_valid())
		equal(load(paths[0]).new().values(), [9, 42])

	write("egg.tur", '(def Hen (preload "hen.tur"))\n(defn weigh [] : int Hen/WEIGHT)\n(def WEIGHT : int (weigh))')
	var hen: Script = load(write("hen.tur", '(def Egg (preload "egg.tur"))\n(defn weigh [] : int Egg/WEIGHT)\n(def WEIGHT : int (weigh))'))
	check(not hen.is_valid())
	expect_error("`WEIGHT` is used while its own value is being computed", "egg.tur:2")
	expect_error("`WEIGHT` is used while its own value is being computed", "egg.tur:2")
