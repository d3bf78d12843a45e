extends Case
## Old fields keep their values, new ones get fresh defaults, and a broken version changes nothing.


func run() -> void:
	var script := compile("(defgodot-script A :extends Node :fields ((n : int 1) (kind : int 1))\n(defn value [] : int n))")
	var first: Node = adopt(script.new())
	var second: Node = adopt(script.new())
	first.n = 5

	script.source_code = """(defgodot-script A :extends Node
  :fields ((items : (Array int) [7]) (n : int 2) (kind : cstr "text") (ticks : int))
  (defn value [] : int (* 10 n))
  (defn _process [delta : float] (inc! ticks)))"""
	equal(script.reload(true), OK)
	expect_error("kind")
	equal([first.value(), second.value(), first.kind], [50, 10, "text"])
	first.items.append(8)
	equal([first.items, second.items], [[7, 8], [7]])
	await frames(2)
	check(first.ticks > 0)

	script.source_code = "(defn value [] : int oops)"
	equal(script.reload(true), ERR_PARSE_ERROR)
	expect_error("oops")
	check(not script.is_valid())
	equal(first.value(), 50)
	equal(adopt(script.new()).value(), 20)
