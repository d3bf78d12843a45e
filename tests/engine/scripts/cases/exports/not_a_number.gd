extends Case
## The engine takes no NaN in a dictionary for itself, which must not count as a change.

const SOURCE := """(defstruct Reading [level : float notes : Dictionary])
(defgodot-script Gauge :extends Resource :exports ((readings : (Vec [Reading int])))
  (defn add [n : int] (vec-push! readings (tuple2 (Reading NAN #map{"peak" NAN}) n)))
  (defn count [] : int (len readings)))"""


func run() -> void:
	var gauge: Resource = compile(SOURCE).new()
	gauge.add(1)
	var kept: Array = gauge.readings
	gauge.add(2)
	gauge.add(3)
	await frames()
	equal([kept.size(), gauge.count()], [1, 3])
	gauge.readings[1][1] = 7
	equal(gauge.readings.map(func(pair: Array) -> int: return pair[1]), [1, 7, 3])
