extends Resource

@export var glow := Color("#ff8800")
@export var dim := glow.darkened(0.5)
@export var cone := deg_to_rad(45)
@export var aim := Vector2.RIGHT.rotated(cone)
@export var rays := 55
@export var spare := 2 * rays
@export var title := "lamp 3"
@export var fuels: Array[String] = ["oil", "wax", "gas"]
@export var marks := PackedInt32Array([rays, 1])
@export var wick := {"length": 1.5, "trims": [3]}
@export var wrapped := 300 % 256
