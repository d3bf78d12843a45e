extends Case
## Each language awaits the other.


func run() -> void:
	var waiter: Node = spawn("waiter.tur")
	waiter.go.emit.call_deferred(21)
	equal(await waiter.double_next(), 42)
	equal(await waiter.at_once(false), 7)
	equal(await waiter.relay(self, "slowly"), 100)

	var other: Node = spawn("waiter.tur")
	other.go.emit.call_deferred(5)
	equal(await waiter.relay(other, "double_next"), 11)
	equal(other.go.get_connections(), [])

	waiter.go.emit.call_deferred(0)
	equal(await waiter.fail_later(), 0)
	expect_error("zero", "waiter.tur:20")


func slowly() -> int:
	await frames(2)
	return 99
