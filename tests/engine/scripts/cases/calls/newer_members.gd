extends Case
## What the API description lacks is reached by name: a newer engine's members, another extension's classes.


func run() -> void:
	var object: Object = compile("""(defn newer [node : Variant] : Variant (node.get-orphan-node-ids))
(defn newer-class [] : cstr (let [box (FoldableContainer/new)] (set! box.title "more") (defer (box.free)) box.title))
(defn note [] : cstr (let [note (NoteResource/new)] (set! note.text "hello") note.text))""").new()
	check(object.newer(self) is Array)
	equal(object.newer_class(), "more")
	equal(object.note(), "hello")
	refuse("(defn f [node : Node] (node.get-orphan-node-ids))", "get-orphan-node-ids", 1)
