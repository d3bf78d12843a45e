extends Case
## Top-level state lasts as a `static var` does, also while no one holds its script.

const TURMERIC := """(println "loaded")
(def ^mut calls 0)
(def seen : (Vec int) [])
(def born (Time/get-ticks-usec))
(defmacro defcounter [reader] (let [name (gensym)] `(do (def ^mut ~name 0) (defn ~reader [] : int (inc! ~name) ~name))))
(defcounter hidden)
(defgodot-script Log :extends RefCounted
  (defn note [] : Array (inc! calls) (vec-push! seen calls) [calls (len seen) (hidden)])
  (defn birth [] : int born))"""
const GDSCRIPT := """extends RefCounted
static var calls := 0
static var seen: Array[int] = []
static var born := Time.get_ticks_usec()
static var hidden := 0
static func _static_init(): print("loaded")
func note(): calls += 1; seen.append(calls); hidden += 1; return [calls, seen.size(), hidden]
func birth(): return born"""


func run() -> void:
	for path: String in [write("log.gd", GDSCRIPT), write("log.tur", TURMERIC)]:
		var births := {}
		for visit: int in [1, 2, 3]:
			equal(load(path).new().note(), [visit, visit, visit])
			births[load(path).new().birth()] = true
			await frames(2)
			check(path.ends_with(".gd") or not ResourceLoader.has_cached(path), "the script was never freed")
		equal(births.size(), 1)
		expect_output(["loaded"])
