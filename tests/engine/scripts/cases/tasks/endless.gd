extends Case
## A method that never returns may still let its caller go on: as a task, or in an heir.


func run() -> void:
	write("clock.tur", """(defgodot-script Clock :extends Node :fields ((ticks : int)) :signals (tick)
  (defn count [] (while true (await tick) (inc! ticks)))
  (defn count-tens [] : never (while true (await tick) (inc! ticks 10)))
  (defn chime [] (panic "an heir defines this"))
  (defn start [] : cstr (count) (count-tens) (chime) "started"))""")
	var clock: Node = adopt(load(write("heir.tur", '(defgodot-script Heir :extends "clock.tur" (defn chime [] nil))')).new())
	equal(clock.start(), "started")
	clock.tick.emit()
	clock.tick.emit()
	equal(clock.ticks, 22)
