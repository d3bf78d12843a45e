extends Case
## A script that is freed and loaded again keeps its native code, and none of its state or old text.

const SCRIPT := """(import native-rules :refer [bonus])
(def base %d)
(defgodot-script Counter :extends RefCounted :fields ((calls 0))
  (defn total [n : int] : int
    (inc! calls)
    (let [^mut sum (+ base calls)]
      (for-range [i 0 n] (inc! sum (bonus)))
      sum)))
"""
const MODULE := "(defmodule native-rules (export bonus) (defn bonus [] : int %d))"

var path: String


func run() -> void:
	write("native-rules.tur", MODULE % 2)
	path = write("counter.tur", SCRIPT % 100)
	await load_and_run(121, true)
	await load_and_run(121, false)
	await load_and_run(121, false)

	write("counter.tur", SCRIPT % 2000)
	await load_and_run(2021, true)
	await load_and_run(2021, false)

	write("native-rules.tur", MODULE % 30)
	await load_and_run(2301, true)


func load_and_run(total: int, compiles: bool) -> void:
	var language: Object = turmeric()
	# Only a debug build of the addon counts, and only eager compiling has ended when the call does.
	var is_counted := language.has_method("count_native_entries") and OS.get_environment("TURMERIC_JIT") == "eager"
	var before: int = language.count_native_entries() if is_counted else 0
	equal(total_of_new_object(), total)
	if is_counted:
		equal(language.count_native_entries() > before, compiles)
	await frames(2)
	check(not ResourceLoader.has_cached(path), "the script is still loaded")


func total_of_new_object() -> int:
	return load(path).new().total(10)
