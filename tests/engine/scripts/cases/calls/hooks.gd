extends Case
## The hooks that the language calls and the engine does not.


func run() -> void:
	var script := compile("""
(defgodot-script Bag :extends RefCounted :fields ((size : int) (extra : Variant))
  (defn _init [(start : int 1)] (set! size start))
  (defn _notification [what : int]
    (when (= what NOTIFICATION_PREDELETE) (println (str "gone with " size))))
  (defn _to-string [] : cstr (str "bag of " size))
  (defn _get [name : StringName] : Variant (if (= (str name) "virtual") extra (:: nil Variant)))
  (defn _set [name : StringName value : Variant] : bool
    (when (not (= (str name) "virtual")) (return false))
    (set! extra value)
    true)
  (defn _get-property-list [] : (Array Dictionary)
    [#map{"name" "virtual" "type" TYPE_INT}]))
""")
	var bag: Object = script.new(4)
	equal(str(bag), "bag of 4")
	bag.virtual = 12
	equal(bag.virtual, 12)
	check(bag.get_property_list().any(func(property): return property.name == "virtual"))
	bag = null
	expect_output(["gone with 4"])
	equal(script.new().size, 1)
