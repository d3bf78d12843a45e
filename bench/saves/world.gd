extends Resource
## The twin of the struct `World`.

const Creature := preload("creature.gd")

@export var creatures: Array[Creature] = []
