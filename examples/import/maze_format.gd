@tool
class_name MazeFormat
extends ResourceFormat
## `.maze` files: walls drawn with `#` and floor with `.`, which the editor converts to a `BitMap`.


func _get_extensions() -> PackedStringArray:
	return ["maze"]


func _get_resource_type() -> String:
	return "BitMap"


func _is_imported() -> bool:
	return true


func _get_import_options() -> Array[Dictionary]:
	return [{"name": "invert", "default_value": false}]


func _decode(bytes: PackedByteArray) -> BitMap:
	var rows: PackedStringArray = decode_text(bytes).strip_edges(false).split("\n")
	for y: int in rows.size():
		rows[y] = rows[y].strip_edges(false)
	var width: int = rows[0].length()
	if width == 0:
		return fail_at(1, "it is empty")
	for y: int in rows.size():
		if rows[y].length() != width or not rows[y].lstrip("#.").is_empty():
			return fail_at(y + 1, "expected %d of the marks '#' and '.'" % width)

	var invert: bool = get_import_option("invert")
	var walls: BitMap = BitMap.new()
	walls.create(Vector2i(width, rows.size()))
	for y: int in rows.size():
		for x: int in width:
			walls.set_bit(x, y, (rows[y][x] == "#") != invert)
	return walls
