extends Case
## A panic at any place where the engine has entered the addon is reported, and harms nothing.

const SOURCE := """(defgodot-script Drilled :extends Node :exports ((n : int 1) (word : cstr "a" :set set-word))
  (defn set-word [new] (set! word new))
  (defn _notification [what : int] nil)
  (defn _to-string [] : cstr word)
  (defn _validate-property [property : Dictionary] nil)
  (defn _property-can-revert [name : StringName] : bool true)
  (defn _property-get-revert [name : StringName] : Variant 1)
  (defn closure [] : Callable (fn [] : int n))
  (defn count [] : int (+ n (get-child-count))))"""


func run() -> void:
	var language: Object = turmeric()
	var script := compile(SOURCE)
	var node: Node = adopt(script.new())
	var entries: Array[Callable] = [
		node.call.bind("count"), node.get.bind("n"), node.set.bind("n", 1), node.set.bind("word", "a"),
		node.notification.bind(9000), node.to_string, node.has_method.bind("count"),
		node.get_method_argument_count.bind("count"), node.get_property_list, node.get_method_list,
		node.property_can_revert.bind("n"), node.property_get_revert.bind("n"), node.closure(),
		func() -> void: adopt(script.call("new")),
	]
	# Only a debug build of the addon can be made to panic.
	if language.has_method("start_panic_drill"):
		for entry: Callable in entries:
			check(drill(language, entry) > 0, "%s can be made to panic" % entry)
	equal([node.count(), node.closure().call(), str(node)], [1, 1, "a"])


## Has the entry panic at each place that it passes, in turn, and counts them.
func drill(language: Object, entry: Callable) -> int:
	for place: int in range(1, 1000):
		language.start_panic_drill(place)
		entry.call()
		if language.start_panic_drill(0) > 0:
			return place - 1
		expect_error("this panic is a drill")
		engine_log.take_error("internal error", "")
	return 0
