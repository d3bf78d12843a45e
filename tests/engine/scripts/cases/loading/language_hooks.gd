extends Case
## The language object checks and completes source text for tools.


func run() -> void:
	var language := turmeric()
	equal(language.validate_source('(println "never run")', "res://good.tur").valid, true)
	var result: Dictionary = language.validate_source("(defn f [] : int\n  (+ 1 absent))", "res://bad.tur")
	equal(result.valid, false)
	equal([result.errors[0].path, result.errors[0].line, result.errors[0].column], ["res://bad.tur", 2, 8])
	check("absent" in result.errors[0].message)
	expect_output([])

	# An export has none of the editor's code.
	equal(ClassDB.class_exists("TurmericExporter"), OS.has_feature("editor"))
	var options: Array = language.complete_code_for_test("(defst", "res://bad.tur").get("options", [])
	equal(options.any(func(option): return option.insert_text == "defstruct"), OS.has_feature("editor"))
