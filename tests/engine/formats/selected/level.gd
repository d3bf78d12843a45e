extends Node

@export var start: Resource
@export var note: Resource
@export var poster: AtlasTexture


func _ready():
	if poster.atlas.get_width() != 12:
		push_error("CHECK FAILED: the texture that the poster names is exported")
	var settings := ProjectSettings.get_property_list()
	var autoloads := settings.filter(func(setting): return setting.name.begins_with("autoload/"))
	var facts := [start.player, start.items[0].title, note.text, ResourceLoader.exists("res://items/rope.tres"), autoloads.size()]
	print("%s carries %s; %s; rope exported: %s; autoloads: %d" % facts)
	get_tree().quit()
