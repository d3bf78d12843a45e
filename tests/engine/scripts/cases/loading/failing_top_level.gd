extends Case
## A script whose top-level forms fail is not valid, and makes no objects.


func run() -> void:
	var script := TurmericScript.new()
	script.source_code = "(def ^mut zero 0)\n(println (/ 1 zero))"
	check(script.reload() != OK)
	expect_error("zero", ".tur:2")
	check(not script.is_valid() and not script.can_instantiate())
