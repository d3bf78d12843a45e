@tool
extends "res://hands.gd"

const SAY := {"Say": {"text": "", "volume": 0.25}}
const WARE := {"price": 5, "mood": "Calm"}

var guard: Node


func run(scene: Node) -> void:
	guard = scene.get_node("Guard")
	await inspect(guard)
	await _sums()
	await _vectors_of_sums(scene.get_node("Key"))
	await _maps()
	await _options_tuples_and_unions()
	await _vectors_of_those()


func _sums() -> void:
	var choice: OptionButton = control("order", "OptionButton")
	equal(range(choice.item_count).map(choice.get_item_text), ["Idle", "Wait", "Walk", "Say", "Follow", "Repeat"], "the variants")
	equal(choice.get_item_tooltip(3), "Speaks, and waits to be heard.", "a variant's comment")
	await changes(guard, "order", choose.bind("order", "Wait"), {"Wait": 0.0}, "a variant")
	await changes(guard, "order", slide.bind("order/Wait", 1.5), {"Wait": 1.5}, "its one field")
	await changes(guard, "order", choose.bind("order", "Walk"), {"Walk": [Vector2.ZERO, 0.0]}, "unnamed fields")
	await changes(guard, "order", slide.bind("order/Walk/1", 3), {"Walk": [Vector2.ZERO, 3.0]}, "one of them")
	await changes(guard, "order", choose.bind("order", "Say"), SAY, "named fields, with their defaults")
	equal(control("order/Say/volume", "EditorSpinSlider").max_value, 1.0, "a field's hint")
	await changes(guard, "order", revert.bind("order"), "Idle", "reverting a sum")
	equal(choice.text, "Idle", "the drop-down follows")
	await choose("order", "Repeat")
	await slide("order/Repeat/times", 3)
	await choose("order/Repeat/order", "Say")
	await type("order/Repeat/order/Say/text", "Halt!")
	equal(guard.order, {"Repeat": {"times": 3, "order": {"Say": {"text": "Halt!", "volume": 0.25}}}}, "a sum in itself")
	await picture("sum", "order")


func _vectors_of_sums(key: Node) -> void:
	await unfold("orders")
	await changes(guard, "orders", press.bind("orders", "Add Element"), ["Idle"], "Add Element")
	await slide("orders", 3)
	await choose("orders/1", "Follow")
	await pick_node("orders/1/Follow/target", key)
	var follow := {"Follow": {"target": key, "distance": 0.0}}
	await menu("order/Repeat/order", "Copy Value")
	var pasted := ["Idle", follow, guard.order.Repeat.order]
	await changes(guard, "orders", menu.bind("orders/2", "Paste Value"), pasted, "pasting a sum")
	await menu("order/Repeat/order/Say/text", "Copy Value")
	await menu("orders/0", "Paste Value")
	equal(guard.orders, pasted, "text that names no variant is refused")
	await picture("vec-of-sums", "orders")


func _maps() -> void:
	await unfold("stock")
	await changes(guard, "stock", press.bind("stock", "Add Element"), {"key1": WARE}, "Add Element")
	await changes(guard, "stock", type.bind("stock/0/key", "ale"), {"ale": WARE}, "a key")
	await press("stock", "Add Element")
	await type("stock/1/key", "ale")
	equal(guard.stock.size(), 2, "a key that is taken replaces no entry")
	check(is_told('"ale" is there already'), "and is reported")
	await type("stock/1/key", "alembic")
	var dear := {"price": 40, "mood": "Calm"}
	await changes(guard, "stock", slide.bind("stock/1/price", 40), {"ale": WARE, "alembic": dear}, "a value")

	await unfold("loot")
	for _time: int in 4:
		await press("loot", "Add Element")
	equal(guard.loot, {"Calm": 0, "Wary": 0, "Angry": 0}, "each new entry has a new key, while there is one")
	await changes(guard, "loot", press.bind("loot/1", "Remove"), {"Calm": 0, "Angry": 0}, "Remove")

	await unfold("posts")
	await press("posts", "Add Element")
	await type("posts/0", "gate")
	await changes(guard, "posts", slide.bind("posts/0/key", 4), {Vector2i(4, 0): "gate"}, "a key that is no text")
	await picture("map", "stock")

	await unfold("tags")
	await press("tags", "Add Element")
	await changes(guard, "tags", type.bind("tags/0", "night"), ["night"], "a set")


func _options_tuples_and_unions() -> void:
	await changes(guard, "bribe", tick.bind("bribe"), 0, "Some")
	await changes(guard, "bribe", slide.bind("bribe/Some", 20), 20, "what it holds")
	await changes(guard, "gift", tick.bind("gift"), WARE, "Some struct")
	await changes(guard, "gift", choose.bind("gift/Some/mood", "Wary"), {"price": 5, "mood": "Wary"}, "its field")
	await unfold("shift")
	await changes(guard, "shift", type.bind("shift/1", "dawn"), [0, "dawn"], "a tuple")
	await changes(guard, "prize", choose.bind("prize", "Ware"), {"Ware": WARE}, "a union's struct")
	await choose("prize", "cstr")
	await changes(guard, "prize", type.bind("prize/cstr", "Ware"), "Ware", "a union's text")
	await picture("options", "tags")
	await changes(guard, "bribe", tick.bind("bribe"), null, "None")


func _vectors_of_those() -> void:
	for way: String in ["ledgers", "tolls", "shifts"]:
		await unfold(way)
		await press(way, "Add Element")
	await changes(guard, "ledgers", press.bind("ledgers/0", "Add Element"), [{"key1": 0}], "maps")
	await press("tolls", "Add Element")
	await changes(guard, "tolls", tick.bind("tolls/1"), [null, 0], "options")
	await changes(guard, "shifts", slide.bind("shifts/0/0", 6), [[6, ""]], "tuples")
	await picture("vec-of-others", "ledgers")
