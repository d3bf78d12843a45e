@tool
class_name CountedFormat
extends ResourceFormat


func _init() -> void:
	Engine.set_meta(&"formats_made", Engine.get_meta(&"formats_made", 0) + 1)


func _get_extensions() -> PackedStringArray:
	return ["first"]


func _get_resource_type() -> Variant:
	return "Resource"


func _decode(_bytes: PackedByteArray) -> Resource:
	return Resource.new()
