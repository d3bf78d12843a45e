extends Case
## An `int` that was only inferred never cuts a float: the result is GDScript's, or an error.

const SOURCE := """(def ^mut tally 0)
(def ^mut stated : int 0)
(def triple (fn [n] (* n 3))) (defn fifth [n] (/ n 5))
(defgodot-script Till :extends RefCounted :fields ((coins 0) (notes : int))
  (defn to-global [v : Variant] (inc! tally v) tally)
  (defn to-field [v : Variant] (set! coins v) coins)
  (defn to-global-fn [v : Variant] (triple v))
  (defn listed [v : Variant] (let [^mut n 1] (inc! n v) [n]))
  (defn local-fn [x] (let [less (fn [n] (- n 1))] (less x)))
  (defn local-defn [v : Variant] (defn quarter [n] (/ n 4)) (quarter v))
  (defn summed [v : Variant] (let [^mut sum 0] (for-each [x (:: [v v 1] Array)] (inc! sum x)) sum))
  (defn passed-on [v : Variant] (let [^mut a 0 ^mut b 0] (set! a v) (set! b a) (/ b 2)))
  (defn branched [v : Variant] (let [^mut best 0] (set! best (if (> v best) v best)) best))
  (defn called [v : Variant] (let [^mut n 0 it : Variant self] (set! n (it.same v)) n))
  (defn looped [v : Variant] (let next [left 2 sum 0] (if (= left 0) sum (next (- left 1) (+ sum v)))))
  (defn folded [v : Variant] (fold [v v] 0 (fn [sum x] (+ sum x))))
  (defn early [v : Variant] (when (< v 0) (return 0)) v)
  (defn written [v : Variant] (let [^mut n : int 0] (inc! n v) (set! notes v) (set! stated v) (+ n notes stated)))
  (defn asked [v : Variant]
    (let [^mut n 0] (set! n (int v)) (set! coins (as int v)) (set! tally (:: v int)) (+ n coins tally)))
  (defn same [v] v) (defn renamed [v : Variant] (let [part fifth] (part v)))
  (defn counted [things] (let [^mut n 0] (for-each [thing things] (inc! n thing)) n)))"""


class Twin:
	func local_fn(x): return (func(n): return n - 1).call(x)
	func local_defn(v): return (func(n): return n / 4).call(v)
	func passed_on(v): return v / 2
	func branched(v): return v if v > 0 else 0
	func renamed(v): return v / 5
	func called(v): return v
	func looped(v): return 0 + v + v
	func folded(v): return [v, v].reduce(func(sum, x): return sum + x, 0)
	func early(v): return 0 if v < 0 else v
	func asked(v): return 3 * int(v)

	func summed(v):
		var sum = 0
		for x in [v, v, 1]:
			sum += x
		return sum

	func written(v):
		var n: int = 0
		n += v
		return 3 * n


func run() -> void:
	var till: RefCounted = compile(SOURCE).new()
	var twin := Twin.new()
	for method: Dictionary in twin.get_script().get_script_method_list():
		for number: Variant in [7, 7.0, 0.25, -2.5]:
			if method.name[0] != "@":
				equal([method.name, var_to_str(till.call(method.name, number))], [method.name, var_to_str(twin.call(method.name, number))])

	till.asked(0)
	equal([till.to_global(2.0), till.to_field(3.0), till.to_global_fn(4.0)], [2, 3, 12])
	var line := 5
	for method: String in ["to_global", "to_field", "to_global_fn", "listed"]:
		till.call(method, 0.5)
		expect_error("where an `int` was inferred", ".tur:%d" % line)
		line += 1
	equal([till.to_global(0), till.coins], [2, 3])

	var base := write("base.tur", """(defgodot-script Base :fields ((part : float))
  (defn _init [(n 1)] (set! part (/ n 2)))
  (defn rank [] 1)
  (defn another [v : Variant] : float (.part (Base/new v)))
  (defn slot [v : Variant] (let [slots [0]] (set! (at slots 0) v) (at slots 0)))
  (defn cell [v : Variant] (let [it (ref 0)] (set! @it v)))
  (defn parts [v : Variant] (let [^mut [a b] (Tuple2 0 0)] (set! a v)))
  (defn doubler [] (fn [n] (* n 2))) (defn made [v : Variant] ((doubler) v))
  (defn curried [v : Variant] ((span 1) v)))
(defn span [from to] (- to from 1))""")
	var heir: Object = load(write("heir.tur", '(defgodot-script Heir :extends "%s" (defn rank [] (:: 1.5 Variant)))' % base)).new()
	equal([heir.another(0.5), heir.slot(2.0)], [0.25, 2])
	heir.rank()
	expect_error("where an `int` was inferred", "heir.tur:1")
	line = 5
	for method: String in ["slot", "cell", "parts", "made", "curried"]:
		heir.call(method, 2.5)
		expect_error("where an `int` was inferred", "base.tur:%d" % line)
		line += 1

	till.counted([1])
	expect_error("`things : Array`", ".tur:22")
