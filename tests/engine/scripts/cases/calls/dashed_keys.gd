extends Case
## A dashed keyword and a dashed path reach the same key, whichever spelling the dictionary has.

## Each leaves 7 under the one key.
const WRITES: Array[String] = [
	"(set! d.top-speed 7)",
	"(inc! d.top-speed 2)",
	"(set! (at d :top-speed) 7)",
	"(inc! (at d :top-speed) 2)",
	"(set! (at d (str->sym \"top-speed\")) 7)",
	"(.set d :top-speed 7)",
	"(set! d.top-speed (+ 2 (.get-or-add d :top-speed 0)))",
	"(.merge d #map{:top-speed 7} true)",
	"(do (.erase d :top-speed) (set! d.top-speed 7))",
]


func run() -> void:
	for type: String in ["Dictionary", "Variant"]:
		var source := "(defn read [d : %s] : Array\n" % type
		source += "  [d.top-speed (at d :top-speed) (.get d :top-speed 0) (.has d :top-speed) (contains? d :top-speed)])\n"
		for index: int in WRITES.size():
			source += "(defn write%d [given : %s] (let [^mut d given] %s))\n" % [index, type, WRITES[index]]
		var script := RefCounted.new()
		script.set_script(compile(source))
		for key: Variant in ["top-speed", &"top-speed", "top_speed", &"top_speed"]:
			for index: int in WRITES.size():
				var car := {key: 5}
				script.call("write%d" % index, car)
				check(car.values() == [7], "%s of %s left %s" % [WRITES[index], type, car])
				equal(script.read(car), [7, 7, 7, true, true])

	var node: Node = adopt(compile("""(defstruct Car [top-speed : int])
(defgodot-script Garage :extends Node
  :signals (door-opened)
  (defn open-door [] : int 3)
  (defn fresh [] : Array
    (let [by-path (Dictionary) by-keyword (Dictionary)]
      (set! by-path.top-speed 1)
      (set! (at by-keyword :top-speed) 1)
      [by-path by-keyword]))
  (defn saved [] (at (Dictionary (Car 9)) :top-speed))
  (defn typed [d : (Dictionary StringName int)] : int (inc! (at d :top-speed)) (len d))
  (defn strings [d : Dictionary] (set! (at d "top-speed") 1))
  (defn members [it : Variant] : Array
    [(it.has-method "open-door") (it.has-signal :door-opened) (it.call "open-door") (it.get "process-priority")])
  (defn entry [it : Variant] (it.get "process-priority"))
  (defn actions [] : Array
    [(InputMap/has-action :ui-cancel) (InputMap/has-action :lean-left) (InputMap/has-action :lean-right)]))""").new())
	equal(node.fresh(), [{top_speed = 1}, {&"top-speed": 1}])
	equal(node.saved(), 9)
	var speeds: Dictionary[StringName, int] = {top_speed = 1}
	equal([node.typed(speeds), speeds.top_speed], [1, 2])
	var texts := {top_speed = 5}
	node.strings(texts)
	equal(texts, {&"top_speed": 5, "top-speed": 1})
	equal(node.members(node), [true, true, 3, 0])
	equal(node.entry({"process-priority": 1, "process_priority": 2}), 1)
	InputMap.add_action("lean-left")
	equal(node.actions(), [true, true, false])
	InputMap.erase_action("lean-left")
