extends Case
## The running engine's own members are typed, and give way to every name that a script could use before them.


func run() -> void:
	var object: Object = compile("""(defn untyped [node : Variant] : Variant (node.get-orphan-node-ids))
(defn newer [tree : SceneTree] : Array [(len (Node/get-orphan-node-ids)) tree.scene-changed (.to-kebab-case "TwoWords")])
(defn newer-class [] : cstr (let [box (FoldableContainer/new)] (set! box.title "more") (defer (box.free)) box.title))
(defn more-arguments [button : Button] : Array (button.grab-focus true) [(button.has-focus) (button.has-focus true)])
(defn copies [] : Array
  (let [numbers (PackedInt32Array [1 2]) lists : (Array Array) [[1]] copy (lists.duplicate-deep)]
    (.clear (at copy 0))
    [(numbers.erase 1) numbers lists copy (.scaled-local (Basis Vector3/UP 1.0) (Vector3 1 2 3))]))
(defn note [] : cstr (let [note (NoteResource/new)] (set! note.text "hello") note.text))""").new()
	check(object.untyped(self) is Array)
	equal(object.newer(get_tree()), [get_orphan_node_ids().size(), get_tree().scene_changed, "two-words"])
	equal(object.newer_class(), "more")
	equal(object.copies(), [true, PackedInt32Array([2]), [[1]], [[]], Basis(Vector3.UP, 1.0).scaled_local(Vector3(1, 2, 3))])
	equal(object.note(), "hello")
	var button: Button = adopt(Button.new())
	equal(object.more_arguments(button), [true, button.has_focus(true)])
	equal(button.has_focus(true), false)
	refuse("(defn f [box : FoldableContainer] box.titel)", "did you mean `title`?", 1)
	refuse("(defn f [] (VirtualJoystick/new))", "this came in Godot 4.7, and the project uses 4.6", 1)

	# `Logger` is a class since 4.5, `fold` a method of this one, and `remove-char` a method of strings.
	var logger := write("logger.tur", '(defgodot-script Own :extends RefCounted (defn ^static level [] : cstr "own"))')
	var older: Node = adopt(compile("""(def Logger (preload "%s"))
(defclass Trim [a] (remove-char [x : a code : int] : cstr))
(definstance Trim [cstr] (remove-char [x code] "own"))
(defgodot-script Older :extends FoldableContainer
  (defn use [] : Array
    (let [entries : Dictionary #map{"duplicate_deep" 1}]
      [(Logger/level) (fold [1 2] 0 +) (.remove-char "ab" 97) entries.duplicate-deep])))""" % logger).new())
	equal(older.use(), ["own", 3, "own", 1])

	var note := NoteResource.new()
	Engine.register_singleton("NoteResource", note)
	var singleton: Object = compile('(defn use [] : cstr (set! NoteResource/text "one") (NoteResource/get-text))').new()
	equal([singleton.use(), note.text], ["one", "one"])
	Engine.unregister_singleton("NoteResource")
