## Scripts of a given length, for timing the compilers: one ten-line method, many times over.
extends RefCounted

const OPENINGS := {
	"gd": "extends Node2D\nvar version := {n}\nvar charge := 0.0\n",
	"tur": "(defgodot-script Long :extends Node2D\n  :fields ((version : int {n}) (charge : float))\n",
}
const METHODS := {
	"gd": """
func step_{n}(count: int, delta: float) -> float:
	var total := 0.0
	for i in count:
		if i % 3 == 0 and visible:
			total += delta * {n}
		else:
			charge += sqrt(total + i)
	position += Vector2(total, charge) * delta
	return position.length()
""",
	"tur": """
  (defn step-{n} [count : int delta : float] : float
	(let [^mut total 0.0]
	  (for-range [i 0 count]
		(if (and (= (mod i 3) 0) visible)
		  (inc! total (* delta {n}))
		  (inc! charge
			(sqrt (+ total i)))))
	  (set! position (+ position (* (Vector2 total charge) delta)))
	  (.length position)))
""",
}
const ENDINGS := {"gd": "", "tur": ")\n"}


static func text(extension: String, lines: int, version: int) -> String:
	var source: String = OPENINGS[extension].format({"n": version})
	@warning_ignore("integer_division")
	for n in lines / 10:
		source += METHODS[extension].format({"n": n})
	return source + ENDINGS[extension]


static func compiled(extension: String, source: String) -> Script:
	var script: Script = ClassDB.instantiate("GDScript" if extension == "gd" else "TurmericScript")
	script.source_code = source
	script.reload()
	return script
