extends Case
## A loop that makes no call sees a number or a `bool` that another thread writes, as GDScript's does.
## Needs threads.

const SOURCE := """(defstruct ^heap Board [level : float])
(def ^mut round 0)
(defgodot-script Spinner :extends RefCounted
  :fields ((go : bool) (answer : int) (passes : int))
  (defn waits-for [wait : (fn [] int) signal : (fn [] nil)] : int
    (set! passes 0)
    (let [thread (Thread/new)]
      (thread.start wait)
      ;; Long enough for the loop to turn native.
      (while (< passes 5000) (OS/delay-msec 1))
      (OS/delay-msec 60)
      (signal)
      (thread.wait-to-finish)))
  (defn on-field [] : int
    (waits-for (fn [] (set! answer 1) (while (not go) (inc! passes)) answer)
               (fn [] (set! answer 42) (set! go true))))
  (defn on-global [] : int
    (waits-for (fn [] (for-range [i 0 0x7FFFFFFFFFFFFFFF] (set! passes i) (when (> round 0) (break))) round)
               (fn [] (set! round 42))))
  (defn on-variable [] : int
    (let [^mut sent 0]
      (waits-for (fn [] (while (= sent 0) (inc! passes)) sent) (fn [] (set! sent 42)))))
  (defn on-element [] : int
    (let [slots [0.0 0.0]]
      (waits-for (fn [] (let spin [] (inc! passes) (if (= (at slots 1) 0.0) (spin) (as int (at slots 1)))))
                 (fn [] (set! (at slots 1) 42.0)))))
  (defn on-struct [] : int
    (let [board (Board 0.0)]
      (waits-for (fn [] (while (< board.level 1.0) (inc! passes)) (as int board.level))
                 (fn [] (set! board.level 42.0)))))
  (defn on-length [] : int
    (let [jobs [1]]
      (waits-for (fn [] (while (not (empty? jobs)) (inc! passes)) 42) (fn [] (vec-clear! jobs))))))
"""


func run() -> void:
	var spinner: Object = compile(SOURCE).new()
	for place: String in ["field", "global", "variable", "element", "struct", "length"]:
		equal(spinner.call("on_" + place), 42)
