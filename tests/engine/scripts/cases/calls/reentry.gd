extends Case
## A signal's GDScript handler calls back into the emitter and sets a field, 100 deep.
## A browser has room for fewer.


func run() -> void:
	var echo: Node = adopt(compile("""
(defgodot-script Echo :extends Node :fields ((total : int)) :signals ((went (depth : int)))
  (defn descend [depth : int deepest : int] : int
    (when (< depth deepest) (emit-signal "went" (+ depth 1)))
    (inc! total depth)
    total))
""").new())
	var deepest := 40 if OS.has_feature("web") else 100
	echo.went.connect(func(depth: int) -> void:
		echo.total += 1
		echo.descend(depth, deepest)
	)
	equal(echo.descend(0, deepest), 820 + 40 if OS.has_feature("web") else 5050 + 100)
