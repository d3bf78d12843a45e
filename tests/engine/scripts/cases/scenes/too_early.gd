extends Case
## A scene's children are not there for a field's first value or for `_init`, in either language.

const SCENE := """[gd_scene format=3]
[ext_resource type="Script" path="%s" id="1"]
[node name="Lamp" type="Node"]
script = ExtResource("1")
[node name="Bulb" type="Node" parent="."]
"""
const SOURCES := {
	"tur": """(defgodot-script Lamp :extends Node
  :fields ((first (has-node "Bulb")) (second true))
  :onready ((third (has-node "Bulb")))
  (defn _init [] (set! second (has-node "Bulb"))))""",
	"gd": """extends Node
var first := has_node("Bulb")
var second := true
@onready var third := has_node("Bulb")
func _init() -> void: second = has_node("Bulb")""",
}


func run() -> void:
	for language: String in SOURCES:
		var script := write("lamp." + language, SOURCES[language])
		var lamp: Node = adopt(load(write("lamp_%s.tscn" % language, SCENE % script)).instantiate())
		equal([lamp.first, lamp.second, lamp.third], [false, false, true])
