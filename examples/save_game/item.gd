@tool
class_name Item
extends Resource
## Something that a player carries. A save game refers to it by path.

@export var title: String = ""
