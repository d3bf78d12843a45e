extends Case
## A script may extend a class of an addon or of a newer engine, and its names are still checked.


func run() -> void:
	var format := "(defgodot-script Words :extends ResourceFormat\n  (defn f [count : int] %s))"
	refuse(format % '(prnt "x")', "`prnt`", 2)
	refuse(format % "(+ cuont 1)", "`cuont`", 2)
	refuse(format % "(set! cuont 1)", "`cuont`", 2)
	refuse(format % "(has-faled)", "`has-faled`", 2)
	refuse(format % '(ResourceFormat/load-bakup "a")', "`load-bakup`", 2)
	refuse(format % "FoldableContainer/POSITION_BOTOM", "`POSITION_BOTOM`", 2)
	equal(compile(format % "(has-failed)").new().f(0), false)

	var fold: FoldableContainer = adopt(compile("""(defgodot-script Fold :extends FoldableContainer
  (defn ^static side [] : int POSITION_BOTTOM)
  (defn use [] : Array
    (set! title "Loot")
    (set! accessibility-name title)
    (folding-changed.connect (fn [now : bool] nil))
    (set-title-position (side))
    (self.fold)
    [accessibility-name folded (get-title-position) FoldableContainer/POSITION_BOTTOM]))""").new())
	equal(fold.use(), ["Loot", true, FoldableContainer.POSITION_BOTTOM, FoldableContainer.POSITION_BOTTOM])
	equal(fold.folding_changed.get_connections().size(), 1)

	# `gdtur check` has no engine to ask, and goes by this list.
	for entry: Array in load("res://description.json").data.addons:
		var members := ClassDB.class_get_method_list(entry[0], true) + ClassDB.class_get_property_list(entry[0], true)
		var names := members.map(func(member: Dictionary) -> String: return member.name)
		names = names.filter(func(member: String) -> bool: return not member.begins_with("_"))
		names.sort()
		equal([String(ClassDB.get_parent_class(entry[0])), names], entry.slice(1))
