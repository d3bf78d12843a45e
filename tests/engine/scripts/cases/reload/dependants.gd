extends Case
## Reloading a base or a module reaches the scripts that use it.


func run() -> void:
	var module := write("rules.tur", "(defmodule rules (export bonus) (defn bonus [] : int 1))")
	var base := write("base.tur", "(defgodot-script Base :extends Node :fields ((n : int 10)) (defn value [] : int n))")
	var heir: Node = adopt(load(write("heir.tur", """(import rules :refer [bonus])
(defgodot-script Heir :extends "base.tur" :fields ((own : int 100))
  (defn value [] : int (+ (super) own (bonus))))""")).new())
	equal(heir.value(), 111)
	heir.own = 200

	write("base.tur", "(defgodot-script Base :extends Node :fields ((n : int 10) (m : int 20)) (defn value [] : int (+ n m)))")
	ResourceLoader.load(base, "", ResourceLoader.CACHE_MODE_REPLACE)
	equal(heir.value(), 231)

	var rules: Script = load(module)
	rules.source_code = rules.source_code.replace("int 1", "int 2")
	equal(rules.reload(true), OK)
	equal(heir.value(), 232)
