extends Case
## While a module is broken its users run their last version, and mending it reaches them.

const MODULE := "(defmodule rules (export bonus) (defn bonus [] : int %s))"


func run() -> void:
	var rules: Script = load(write("rules.tur", MODULE % "1"))
	var node: Node = adopt(load(write("user.tur", """(import rules :refer [bonus])
(defgodot-script User :extends Node :fields ((n : int 10))
  (defn value [] : int (+ n (bonus))))""")).new())
	node.n = 20
	rules.source_code = MODULE % "mistake"
	equal(rules.reload(true), ERR_PARSE_ERROR)
	expect_error("mistake", "rules.tur:1")
	equal(node.value(), 21)

	rules.source_code = MODULE % "2"
	equal(rules.reload(true), OK)
	equal(node.value(), 22)
	check(node.get_script().is_valid())
