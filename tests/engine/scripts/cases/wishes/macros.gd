extends Case
## A user's macro declares an export and a signal, and its faults are reported where it is used.

const SOURCE := """(defmacro watched [field type default setter changed]
  `(do (defgodot-export (~field : ~type ~default :set ~setter))
       (defgodot-signal (~changed (value : ~type)))
       (defn ~setter [value : ~type] (set! ~field value) (.emit ~changed value))))
(defgodot-script Tank :extends Node
  (watched fuel float %s set-fuel fuel-changed))"""


func run() -> void:
	var script := compile(SOURCE % "2.5")
	var is_fuel := func(property): return property.name == "fuel" and property.usage & PROPERTY_USAGE_EDITOR
	check(script.get_script_property_list().any(is_fuel))
	equal(script.get_property_default_value("fuel"), 2.5)
	equal(script.get_script_signal_list().map(func(entry): return str(entry.name)), ["fuel_changed"])
	var tank: Node = adopt(script.new())
	tank.fuel_changed.connect(func(value): print("now ", value))
	tank.fuel = 1.5
	expect_output(["now 1.5"])
	refuse(SOURCE % '"full"', "float", 6)
