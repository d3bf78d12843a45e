extends Case
## While one thread runs a module's slow top level, the others that import it wait for the result.
## Needs threads.

const COUNT := 4
const ATLAS := """(defmodule atlas (export size)
  (def regions (do (println "measuring") (OS/delay-msec 200) [1 2 3]))
  (vec-push! regions 4)
  (defn size [] : int (len regions)))"""


func run() -> void:
	write("atlas.tur", ATLAS)
	var threads: Array[Thread] = []
	for index: int in COUNT:
		var path := write("%d.tur" % index, "(import atlas) (def SEEN (atlas/size)) (defn seen [] : int SEEN)")
		threads.append(Thread.new())
		threads[index].start(func() -> int: return load(path).new().seen())
	while threads.any(func(thread: Thread) -> bool: return thread.is_alive()):
		await frames()
	equal(threads.map(func(thread: Thread) -> int: return thread.wait_to_finish()), [4, 4, 4, 4])
	expect_output(["measuring"])
