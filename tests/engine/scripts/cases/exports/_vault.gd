extends Resource

@export var shelf: Array[int] = [1]
