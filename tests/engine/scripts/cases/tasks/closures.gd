extends Case
## Closures are Callables that neither keep their owner alive nor outlast it.

signal poke(n: int)


func run() -> void:
	var script := compile("""
(defgodot-script Keeper :extends RefCounted :fields ((total : int) (stored : Callable))
  (defn _init [] (set! stored (fn [n : int] : int (inc! total n) total)))
  (defn listen [source : Signal] (source.connect stored)))
""")
	var start := object_count()
	var keepers := []
	for index in 1000:
		keepers.append(script.new())
	keepers[0].listen(poke)
	poke.emit(3)
	var callable: Callable = keepers[0].stored
	equal(callable.call(4), 7)
	equal(callable.get_argument_count(), 1)
	check(poke.is_connected(callable))

	keepers.clear()
	equal(object_count(), start)
	check(not callable.is_valid())
	equal(poke.get_connections(), [])
