extends Case


func run() -> void:
	var script: Script = ClassDB.instantiate("TurmericScript")
	check(not script.is_valid())
	script.source_code = '(godot-println "top level")\n(defn twice [n : int] : int (* 2 n))'
	equal(script.reload(), OK)
	expect_output(["top level"])
	var node: Node = adopt(Node.new())
	node.set_script(script)
	equal(node.twice(21), 42)

	var copy: TurmericScript = script.duplicate()
	equal(copy.new().twice(4), 8)
