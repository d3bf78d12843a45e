@tool
@icon("res://save_game.svg")
class_name SaveGame
extends Resource
## What a `.save` file loads as.

@export var player: String = ""
@export var coins: int = 0
@export var items: Array[Item] = []
