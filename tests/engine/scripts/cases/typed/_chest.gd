extends Resource
## The exports of chest.tur as GDScript declares them.

enum Mood { CALM, VERY_ANGRY }

@export_group("Feel")
@export_range(0, 10, 0.5, "or_greater") var speed := 1.0
@export var mood := Mood.CALM
@export_enum("Fire", "Ice") var element := "Ice"
@export_flags("A", "B") var marks := 0
@export_flags_2d_physics var mask := 0
@export_file("*.png") var picture := ""
@export_multiline var story := ""
@export var icon: Texture2D
@export var icons: Array[Texture2D]
@export_range(0, 5) var levels: Array[int]
@export var prices: Dictionary[String, int]
