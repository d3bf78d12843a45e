extends Case
## A task whose owner or whose signal's owner is freed never resumes, and leaks nothing.

signal wake


func run() -> void:
	var script: TurmericScript = load(beside("waiter.tur"))
	var start := object_count()
	var waiters := []
	for index in 1000:
		waiters.append(script.new())
		waiters[index].hold(wake, RefCounted.new())
	check(object_count() >= start + 2000)
	for waiter in waiters:
		waiter.free()
	equal(object_count(), start)
	equal(wake.get_connections(), [])
	wake.emit()

	var waiter: Node = spawn("waiter.tur")
	var source := Node.new()
	var kept := RefCounted.new()
	var id := kept.get_instance_id()
	waiter.hold(source.renamed, kept)
	kept = null
	check(is_instance_id_valid(id))
	source.free()
	await frames(2)
	check(not is_instance_id_valid(id))
	expect_output([])
