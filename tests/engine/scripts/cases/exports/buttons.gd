extends Case
## What no file can hold is not stored, and a button is listed as GDScript's is.

const SOURCE := """(defgodot-script Oven :extends Node :tool true
  :exports ((loaves : int)
            (bake (fn [] (inc! loaves 1)) :tool-button ["Bake" "Play"])
            (on-done : Callable empty) (alarm : Signal) (body : RID) (hooks : (Array Callable)))
  (defn empty [] (set! loaves 0)))"""


func run() -> void:
	var script := compile(SOURCE)
	var listed := {}
	for property: Dictionary in script.get_script_property_list():
		listed[property.name] = property
	equal([listed.bake.type, listed.bake.hint, listed.bake.hint_string], [TYPE_CALLABLE, PROPERTY_HINT_TOOL_BUTTON, "Bake,Play"])
	for property: String in ["bake", "on_done", "alarm", "body", "hooks"]:
		equal(listed[property].usage & PROPERTY_USAGE_DEFAULT, PROPERTY_USAGE_EDITOR)

	var oven: Node = adopt(script.new())
	oven.bake = Callable()
	oven.bake.call()
	script.source_code = SOURCE.replace("loaves 1", "loaves 10")
	equal(script.reload(true), OK)
	oven.bake.call()
	var scene := PackedScene.new()
	equal(scene.pack(oven), OK)
	var copy: Node = adopt(scene.instantiate())
	equal(copy.loaves, 11)
	copy.on_done.call()
	equal([oven.loaves, copy.loaves], [11, 0])

	refuse(SOURCE.replace(":tool true", ""), "only a tool script", 3)
	refuse('(defgodot-script A :tool true :exports ((n : int :tool-button "N")))', "does not suit", 1)
	refuse("(defstruct Job [run : Callable])\n(defgodot-script A :exports ((jobs : (Vec Job))))", "cannot save", 2)
