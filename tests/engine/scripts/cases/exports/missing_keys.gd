extends Case
## A key that a saved struct lacks takes the export's default.

const SCENE := """[gd_scene format=3]
[ext_resource type="Script" path="%s" id="1"]
[node name="Old" type="Node"]
script = ExtResource("1")
lead = {"wheels": 2}
spares = [{"label": "rope"}]
toll = {"label": "gem", "weight": 2, "since_removed": true}
lucky = {"label": "clover"}
"""


func run() -> void:
	var caravan: Node = adopt(load(write("old.tscn", SCENE % beside("caravan.tur"))).instantiate())
	equal(caravan.lead, {"wheels": 2, "pace": 1.5, "load": [{"label": "salt", "weight": 2}]})
	equal(caravan.spares, [{"label": "rope", "weight": 0}])
	equal(caravan.toll, {"label": "gem", "weight": 2})
	check(caravan.lucky.label == "clover" and caravan.lucky.weight >= 10)

	caravan.speed_up()
	caravan.lead = {"wheels": 3, "pase": 9.0}
	expect_error("`lead` has no field `pase`", "caravan.tur:5")
	equal([caravan.lead.wheels, caravan.lead.pace], [2, 2.5])
	caravan.lead = {"wheels": 5, "load": [{"weight": "heavy"}]}
	expect_error("`lead.load[0].weight` expected int", "caravan.tur:5")
	equal(caravan.lead.wheels, 2)
