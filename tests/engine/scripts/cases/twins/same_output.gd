extends Case
## Each scenario is written twice, as `NAME.tur` and `_NAME.gd`, and the two must print the same.

const SCENARIOS: Array[String] = ["inventory", "patrol", "dialogue", "numbers", "board"]


func run() -> void:
	for scenario: String in SCENARIOS:
		var wanted := await output_of("_%s.gd" % scenario)
		var got := await output_of("%s.tur" % scenario)
		check(wanted.size() > 10 and wanted[-1] == "end", "%s stopped early in GDScript" % scenario)
		equal(got.size(), wanted.size())
		for line: int in mini(got.size(), wanted.size()):
			# There the engine's `%.0f` rounds a half up. Ours rounds it to even, as both do elsewhere.
			if OS.has_feature("windows") and wanted[line].begins_with("1 0.50 "):
				wanted[line] = "0" + wanted[line].substr(1)
			check(got[line] == wanted[line], "%s printed\n%s\nand not\n%s" % [scenario, got[line], wanted[line]])


func output_of(file: String) -> PackedStringArray:
	var node: Node = spawn(file)
	await node.play()
	node.free()
	return engine_log.take_lines()
