extends Case
## A signal's GDScript handler calls back into the emitter and sets a field, 100 deep.


func run() -> void:
	var echo: Node = adopt(compile("""
(defgodot-script Echo :extends Node :fields ((total : int)) :signals ((went (depth : int)))
  (defn descend [depth : int] : int
    (when (< depth 100) (emit-signal "went" (+ depth 1)))
    (inc! total depth)
    total))
""").new())
	echo.went.connect(func(depth: int) -> void:
		echo.total += 1
		echo.descend(depth)
	)
	equal(echo.descend(0), 5050 + 100)
