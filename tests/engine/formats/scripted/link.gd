extends Resource

@export var word := ""
@export var next: Resource
var length := 0
