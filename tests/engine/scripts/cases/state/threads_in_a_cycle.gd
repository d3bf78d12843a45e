extends Case
## Two threads each load a script whose definitions need the other's.
## Needs threads.

const SOURCE := """(def Other (preload "%s"))
(def OWN (do (OS/delay-msec 100) (len (range 3))))
(def SUM (+ 1 Other/OWN))
(defgodot-script Half :extends RefCounted (defn sum [] : int SUM))"""


func run() -> void:
	var paths := [
		write("cycle_left.tur", SOURCE % "cycle_right.tur"),
		write("cycle_right.tur", SOURCE % "cycle_left.tur"),
	]
	var threads := paths.map(func(path: String) -> Thread:
		var thread := Thread.new()
		thread.start(func() -> int: return load(path).new().sum())
		return thread)
	equal(threads.map(func(thread: Thread) -> int: return thread.wait_to_finish()), [4, 4])
