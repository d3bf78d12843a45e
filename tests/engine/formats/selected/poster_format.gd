@tool
class_name PosterFormat
extends ResourceFormat
## A file that holds only the path of a texture.


func _get_extensions():
	return ["poster"]


func _get_resource_type():
	return "AtlasTexture"


func _decode(bytes):
	var poster := AtlasTexture.new()
	poster.atlas = load_dependency(decode_text(bytes).strip_edges(), "Texture2D")
	return poster


func _get_dependencies(bytes):
	return [decode_text(bytes).strip_edges()]
