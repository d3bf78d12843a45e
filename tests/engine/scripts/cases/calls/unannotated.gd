extends Case
## A parameter with no written type gives what GDScript's does, whichever number it is passed.

signal moved(to: float)

const SOURCE := """(defn share [part] (/ part 4))
(defn ^private doubling [n] (if (< n 1) n (* 2 (doubling (- n 1)))))
(defgodot-script Gauge :extends Node :fields ((level : float) (count : int 10))
  :signals ((turned (by : float)))
  (defn third [n] (/ n 3))
  (defn positive? [n] (> n 0))
  (defn ratio [a b] (/ a b))
  (defn flipped [n] (- n)) (defn length [n] (abs n))
  (defn floored [n] (max n 0))
  (defn early [n] (when (< n 1) (return n)) 1)
  (defn spend [n] (dec! count n) count)
  (defn scaled [(n 10)] (* n 3))
  (defn through-helper [n] (+ (share n) (doubling n)))
  (defn ^static halved [n] (/ n 2))
  (defn written [n : int] (/ n 2))
  (defn on-moved [to] (set! level (/ to 8)))
  (defn listen [] (turned.connect on-moved) (turned.emit 2.0) level)
  (defn direct [thing : Variant] : Array [(third 7) (third 7.5) (third thing) (at (map [1.5] third) 0)])
  (defn still-int [] : int (at (:: [(third 9)] (Vec int)) 0))
  (defn later [n] (await (.process-frame (get-tree))) (/ n 2))
  (defn awaits [] : Variant (await (later 3.0)))
  (defn repeated [n] [n (+ n 1)])
  (defn handler [] : Callable (fn [n] (/ n 4)))
  (defn named [] : Callable share)
  (defn bound [] : Array (let [guessed (fn [n] (/ n 7)) written (fn [n : int] n)] [guessed written]))
  (defn gathered [n] (let [^mut total 0] (for-range [i 0 3] (inc! total n)) total))
  (defn looped [n] (let next [left 3 total 0] (if (= left 0) total (next (- left 1) (+ total n)))))
  (defn halves [n] [(/ n 2)]))"""


class Twin:
	var count := 10

	func third(n): return n / 3
	func flipped(n): return -n
	func length(n): return abs(n)
	func gathered(n): return n + n + n
	func looped(n): return n + n + n
	func floored(n): return max(n, 0)
	func early(n): return n if n < 1 else 1
	func scaled(n = 10): return n * 3
	func halved(n): return n / 2
	func written(n: int): return n / 2
	func through_helper(n): return n / 4 + doubling(n)
	func doubling(n): return n if n < 1 else 2 * doubling(n - 1)

	func spend(n):
		count -= n
		return count


func run() -> void:
	var gauge: Node = adopt(compile(SOURCE).new())
	var twin := Twin.new()
	for method: String in ["third", "flipped", "length", "gathered", "looped", "floored", "early", "scaled", "halved", "written", "through_helper", "spend"]:
		for number: Variant in [7, 7.0, 0.25, -2.5]:
			equal(gauge.call(method, number), twin.call(method, number))
	equal(gauge.third(Vector2(3, 6)), twin.third(Vector2(3, 6)))
	equal([gauge.call("positive?", 0.1), gauge.ratio(1, 2), gauge.ratio(1, 2.0), gauge.scaled()], [true, 0, 0.5, 30])
	equal(gauge.get_method_list().filter(func(method): return method.name == "scaled")[0].default_args, [10])
	equal(gauge.share(1.0), 0.25)
	equal(gauge.handler().call(1.0), 0.25)
	equal(gauge.named().call(1.0), 0.25)
	equal([gauge.bound()[0].call(15), gauge.bound()[1].call(2.5)], [2, 2])
	gauge.bound()[0].call(15.0)
	expect_error("takes argument 1 as an `int`", ".tur:25")

	moved.connect(gauge.on_moved)
	moved.emit(4.0)
	equal([gauge.level, gauge.listen()], [0.5, 0.25])
	equal(gauge.direct(1.5), [2, 2.5, 0.5, 0.5])
	equal(gauge.still_int(), 3)
	equal(await gauge.awaits(), 1.5)

	gauge.repeated(2.0)
	gauge.repeated(2.5)
	expect_error("takes `n` as an `int`", ".tur:22")
	gauge.halves(3.0)
	expect_error("takes `n` as an `int`", ".tur:28")

	var base := write("base.tur", """(defgodot-script Base :extends RefCounted
  (defn cost [n] (/ n 2))
  (defn total [n : float] : Variant (cost n)))""")
	var heir := write("heir.tur", '(defgodot-script Heir :extends "base.tur" (defn cost [n] (+ (super n) 1)))')
	var strict := write("strict.tur", '(defgodot-script Strict :extends "base.tur" (defn cost [n : int] n))')
	equal([base, heir, strict].map(func(path: String): return load(path).new().total(1.5)), [0.75, 1.75, 1])
