extends Case
## What an object does as it is freed is seen at once, and at the same moment as in GDScript.

const SOURCE := """(def ^mut gone 0)
(defgodot-script Egg :extends RefCounted
  :fields ((held : Variant))
  (defn _notification [what : int] (when (= what NOTIFICATION_PREDELETE) (inc! gone)))
  (defn lay [] : Egg (.new (:: (get-script) Variant)))
  (defn weight [] : int 10)
  (defn count [] : int gone)
  (defn reset [] (set! gone 0))
  (defn field [] : int (set! held (lay)) (inc! gone 10) (set! held nil) (dec! gone 10) gone)
  (defn element [] : int (let [nest [(lay) (lay)]] (set! gone 5) (vec-clear! nest) gone))
  (defn in-scope [] : int (let [egg (lay)] gone))
  (defn in-a-sum [] : int (let [egg (lay)] (inc! gone (egg.weight))) gone)
  (defn replaced [] : int (let [^mut egg (lay)] (when (= gone 0) (set! egg self)) gone))
  (defn last-call [] : int (let [egg (lay)] (count))))
"""


class Twin:
	static var gone := 0
	var held: Variant

	func _notification(what: int) -> void:
		if what == NOTIFICATION_PREDELETE:
			gone += 1

	func weight() -> int:
		return 10

	func count() -> int:
		return gone

	func reset() -> void:
		gone = 0

	func field() -> int:
		held = Twin.new()
		gone += 10
		held = null
		gone -= 10
		return gone

	func element() -> int:
		var nest := [Twin.new(), Twin.new()]
		gone = 5
		nest.clear()
		return gone

	func in_scope() -> int:
		var _egg := Twin.new()
		return gone

	func in_a_sum() -> int:
		if true:
			var egg := Twin.new()
			gone += egg.weight()
		return gone

	func replaced() -> int:
		var _egg := Twin.new()
		if gone == 0:
			_egg = self
		return gone

	func last_call() -> int:
		var _egg := Twin.new()
		return count()


func run() -> void:
	var expected := {field = 1, element = 7, in_scope = 0, in_a_sum = 11, replaced = 1, last_call = 0}
	for subject: Object in [Twin.new(), compile(SOURCE).new()]:
		var found := {}
		for method: StringName in expected:
			subject.reset()
			found[method] = subject.call(method)
		equal(found, expected)
