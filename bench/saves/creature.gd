extends Resource
## The twin of the struct `Creature`.

@export var name: String = ""
@export var level: int = 0
@export var health: float = 0.0
@export var position: Vector2 = Vector2.ZERO
@export var tame: bool = false
