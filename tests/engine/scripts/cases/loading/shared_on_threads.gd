extends Case
## Scripts that load at once on several threads share one base and one module.
## Needs threads.

const COUNT := 8


func run() -> void:
	write("tickets.tur", "(defmodule tickets (export take) (def ^mut taken 0) (defn take [] : int (inc! taken) taken))")
	var base := write("base.tur", '(println "base")\n(defgodot-script Base :extends RefCounted (defn ten [] : int 10))')
	var threads: Array[Thread] = []
	for index: int in COUNT:
		write("%d.tur" % index, """(import tickets :refer [take])
(defgodot-script Heir :extends "base.tur" (defn ticket [] : int (+ (ten) (take))))""")
	for index: int in COUNT:
		threads.append(Thread.new())
		threads[index].start(func() -> Script: return load(base.get_base_dir().path_join("%d.tur" % index)))
	while threads.any(func(thread: Thread) -> bool: return thread.is_alive()):
		await frames()
	var scripts := threads.map(func(thread: Thread) -> Script: return thread.wait_to_finish())
	for index: int in COUNT:
		equal(scripts[index].get_base_script(), load(base))
		equal(scripts[index].new().ticket(), 11 + index)
	expect_output(["base"])
