extends Case
## A path reaches a dictionary's key even where a method has its name, as in GDScript.

const SOURCE := """
(defn read [d : Dictionary] : Array [d.clear d.size d.keys d.get d.is-empty])
(defn grow [d : Dictionary v : Variant] (inc! d.size 2) (set! d.sort "name") (inc! v.inner.size 3))
(defn count [d : Dictionary] : Array [d.size (d.size)])
(defn is-clear [d : Dictionary] : Array [d.clear])
"""


func run() -> void:
	var ours: Object = compile(SOURCE).new()
	var level := {"clear": true, "size": 40, &"keys": 2, "get": "up", "is_empty": "no", "inner": {"size": 1}}
	equal(ours.read(level), [level.clear, level.size, level.keys, level.get, level.is_empty])
	equal(ours.count(level), [40, 6])
	ours.grow(level, level)
	equal([level["size"], level["sort"], level["inner"]["size"]], [42, "name", 4])

	var bare := {"stars": 3}
	equal(ours.count(bare), [1, 1])
	ours.is_clear(bare)
	expect_error("Dictionary has no key or member `clear`")
	equal(bare, {"stars": 3})
	refuse("(defn f [d : (Dictionary cstr bool)] (print d.clear))", "typed Dictionary", 1)
