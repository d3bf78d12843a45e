extends Case
## A signal is heard under Godot's spelling and under the script's, once each.


func run() -> void:
	var object: Object = compile("""
(defgodot-script Bell :signals ((rang-out (times : int)))
  (defn ring [] (emit-signal "rang-out" 2)))
""").new()
	var heard := []
	object.rang_out.connect(func(times): heard.append(["engine", times]))
	object.connect("rang-out", func(times): heard.append(["written", times]))
	object.ring()
	equal(heard, [["engine", 2], ["written", 2]])
