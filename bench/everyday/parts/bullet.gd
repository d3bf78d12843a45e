extends Node2D

@export var speed := 400.0
var damage := 1
var velocity := Vector2.ZERO
@onready var sprite: Sprite2D = $Sprite


func _ready() -> void:
	velocity = Vector2.RIGHT.rotated(rotation) * speed
	sprite.flip_h = velocity.x < 0.0
