extends Case
## Reloading one file brings other files' constants up to date, and leaves their state alone.

const TUNING := """(defmodule tuning (export SPEED curve)
  (def SPEED %d)
  (defn curve [n : int] : int (* n %d)))"""
const GAME := """(import tuning :refer [SPEED curve])
(println "game")
(def TOP (* 2 (max SPEED 0)))
(def TABLE (vec-build 3 (fn [i] (curve i))))
(def SUM (vec-get TABLE 2))
(def lanes (vec-filled SPEED 0))
(def patched (vec-filled SPEED 0))
(vec-set! patched 0 9)
(def bag : (Array int) [SPEED])
(def ^mut best SPEED)
(def stamp (Time/get-ticks-usec))
(defgodot-script Game :extends RefCounted
  (defn play [] (inc! best 100) (vec-set! lanes 0 7) (bag.append 1))
  (defn constants [] : Array [TOP (vec-get TABLE 1) SUM])
  (defn state [] : Array [best (vec-get lanes 0) (vec-get patched 0) (len bag) stamp]))"""


func run() -> void:
	var tuning: Script = load(write("tuning.tur", TUNING % [2, 10]))
	var game: RefCounted = load(write("game.tur", GAME)).new()
	game.play()
	var state: Array = game.state()
	equal(state.slice(0, 4), [102, 7, 9, 2])
	equal(game.constants(), [4, 10, 20])

	tuning.source_code = TUNING % [5, 30]
	equal(tuning.reload(true), OK)
	equal(game.constants(), [10, 30, 60])
	equal(game.state(), state)
	equal(tuning.reload(), OK)
	equal(game.state(), state)
	expect_output(["game"])
