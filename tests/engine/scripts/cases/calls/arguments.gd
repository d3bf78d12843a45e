extends Case
## Arguments are counted, checked and converted, and both spellings of a name are answered.


func run() -> void:
	var object: Object = compile("""
(defn scale-by [n : float (factor : float 2.0)] : float (* n factor))
(defn name-of [node : Node2D] : cstr (str (.name node)))
""").new()
	equal(object.scale_by(3), 6.0)
	equal(object.call("scale-by", 3.0, 0.5), 1.5)
	check(object.has_method("scale_by") and object.has_method("scale-by") and not object.has_method("println"))
	equal(object.get_method_argument_count("scale_by"), 2)
	equal(object.get_class(), "RefCounted")

	object.callv("scale_by", [])
	expect_error("argument")
	object.callv("scale_by", [1, 2, 3])
	expect_error("argument")
	object.callv("scale_by", ["three"])
	expect_error("argument 1")
	object.callv("name_of", [self])
	expect_error("argument 1")
