extends Case
## A script that takes another base keeps its instances' values, if their owners still fit.


func run() -> void:
	var script := compile("(defgodot-script A :extends Node :fields ((n : int 1)) (defn value [] : int n))")
	var fits: Node = adopt(Node2D.new())
	fits.set_script(script)
	fits.n = 5
	var misfit: Node = adopt(script.new())
	script.source_code = "(defgodot-script A :extends Node2D :fields ((n : int 1)) (defn value [] : float (+ position.x n)))"
	equal(script.reload(true), OK)
	expect_error("Node2D")
	equal(fits.value(), 5.0)
	check(not misfit.has_method("value"))
