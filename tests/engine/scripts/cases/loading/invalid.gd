extends Case
## A script that does not compile loads with its source, and can be mended.


func run() -> void:
	var source := "(defn number [] : int\n  (+ 1 missing))\n"
	var script: TurmericScript = load(write("broken.tur", source))
	expect_error("missing", "broken.tur:2")
	check(not script.is_valid())
	check(not script.can_instantiate())
	equal(script.source_code, source)

	script.source_code = source.replace("missing", "2")
	equal(script.reload(), OK)
	check(script.is_valid())
	equal(script.new().number(), 3)
