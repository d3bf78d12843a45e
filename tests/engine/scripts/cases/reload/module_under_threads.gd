extends Case
## Threads call into a module and read its constants while reloads change its code, types and values.
## Needs threads.

const MODULE := """(def FACTOR %d)
(def TABLE (map (range 50) (fn [i] (+ 1 (* i FACTOR)))))
(defstruct Kit [%s])
(defn kit [] (Kit :count 1 :title "x"))
(defn one [] : int (- %d %d))"""
const HELPER := """(import busy_rules :as rules)
(defgodot-script Helper (defn ^static one [] : int (len (.title (rules/kit)))))"""
const USER := """(import busy_rules :as rules)
(def Helper (preload "busy_helper.tur"))
(defgodot-script User
  (defn work [] : int
    (let [^mut sum 0]
      (for-range [i 0 300] (inc! sum (+ (at rules/TABLE 0) (rules/one) (Helper/one))))
      sum)))"""

var stop := false


func run() -> void:
	var rules: Script = load(write("busy_rules.tur", version(0)))
	write("busy_helper.tur", HELPER)
	var script: Script = load(write("busy_user.tur", USER))
	equal(script.new().work(), 900)
	var threads := [Thread.new(), Thread.new()]
	for thread in threads:
		thread.start(watch.bind(script.new()))
	for number in range(1, 41):
		rules.source_code = version(number)
		equal(rules.reload(true), OK)
	stop = true
	for thread in threads:
		equal(thread.wait_to_finish(), [900])


func version(number: int) -> String:
	var fields := "count : int title : cstr" if number % 3 else "title : cstr count : int"
	return MODULE % [number, fields, number + 1, number]


func watch(object: Object) -> Array:
	var results := {object.work(): true}
	while not stop:
		results[object.work()] = true
	return results.keys()
