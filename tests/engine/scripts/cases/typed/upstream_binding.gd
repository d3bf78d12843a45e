extends Case
## Scripts in the style of upstream's binding: natives, the prelude, handles and the facade.


func run() -> void:
	var raft := Node2D.new()
	raft.set_script(load(beside("raft.tur")))
	expect_output(["raft loaded"])
	var label := Label.new()
	label.name = "Flag"
	raft.add_child(label)
	var timer := Timer.new()
	timer.name = "Tide"
	raft.add_child(timer)
	add_child(raft)
	equal(label.text, "Raft of 3")
	equal(raft.position, Vector2(6, 7))
	equal(raft.get("is-moored"), true)

	var leaks: Array[float] = []
	raft.connect("sprang-leak", leaks.append)
	equal(raft.call("lose-planks", 2), 1)
	equal(leaks, [2.0] as Array[float])
	equal(raft.call("drift"), 1.5)
	timer.timeout.emit()
	expect_output(["typed tide", "tide with 1"])
	equal(raft.call("handles"), "Label none Flag")
	equal(raft.call("cargo"), "2 rope 2.5 0 9")
	raft.call("later")
	await get_tree().create_timer(0.05).timeout
	expect_output(["later 1"])
	raft.free()

	var plain := RefCounted.new()
	plain.set_script(load(beside("tally.tur")))
	equal(plain.call("bump"), 1)
	equal(plain.call("class-of-self"), "RefCounted")
	equal(plain.has_method("hidden"), false)
