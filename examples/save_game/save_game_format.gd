@tool
class_name SaveGameFormat
extends ResourceFormat
## `.save` files: JSON with a version number, which refers to items by path.
##
## Version 1 had a `name` and one `item`. Version 2 has a `player` and a list of `items`.

const VERSION: int = 2

## JSON's numbers are floats, which count exactly only this far.
const MAX_COINS: int = 1 << 53


func _get_extensions() -> PackedStringArray:
	return ["save"]


func _get_resource_type() -> Script:
	return SaveGame


func _get_size_limit() -> int:
	return 1 << 20


func _keeps_backup() -> bool:
	return true


func _decode(bytes: PackedByteArray) -> SaveGame:
	var data: Dictionary = _read(bytes)
	if has_failed():
		return null
	var game: SaveGame = SaveGame.new()
	game.player = data.player
	game.coins = data.coins
	for path: String in data.items:
		game.items.append(load_dependency(path, "Item"))
	return game


func _encode(resource: Resource) -> Variant:
	var game: SaveGame = resource
	if absi(game.coins) > MAX_COINS:
		return fail("%d coins are more than a save game can count" % game.coins)
	var paths: Array[String] = []
	for item: Item in game.items:
		if item == null or item.is_built_in() or not item.resource_path.begins_with("res://"):
			return fail("item %d is not a file of the project" % (paths.size() + 1))
		paths.append(item.resource_path)
	return _write({"version": VERSION, "player": game.player, "coins": game.coins, "items": paths})


## Keeps this version of the game from writing over what a later one saved.
func _before_overwrite(bytes: PackedByteArray) -> void:
	var json: JSON = JSON.new()
	if json.parse(bytes.get_string_from_utf8()) == OK and json.data is Dictionary:
		_refuse_newer(json.data)


func _get_dependencies(bytes: PackedByteArray) -> Array:
	var data: Dictionary = _read(bytes)
	return [] if has_failed() else data.items


func _rename_dependencies(bytes: PackedByteArray, renames: Dictionary) -> String:
	var data: Dictionary = _read(bytes)
	data.items = data.items.map(func(path: String) -> String: return renames.get(path, path))
	return _write(data)


## The file's fields, in the present version and checked, unless it has failed.
func _read(bytes: PackedByteArray) -> Dictionary:
	var json: JSON = JSON.new()
	if json.parse(decode_text(bytes)) != OK:
		fail("line %d is not JSON: %s" % [json.get_error_line() + 1, json.get_error_message()])
		return {}
	var data: Dictionary = json.data if json.data is Dictionary else {}
	_refuse_newer(data)
	if not _is_whole(data.get("version")) or data.version < 1:
		fail("it has no version number")
	elif data.version == 1:
		data = {"player": data.get("name"), "coins": data.get("coins"), "items": [data.get("item")]}

	var items: Variant = data.get("items")
	if data.get("player") is not String:
		fail("the player has no name")
	elif not _is_whole(data.get("coins")):
		fail("the coins are not a whole number")
	elif items is not Array or not items.all(func(path: Variant) -> bool: return path is String):
		fail("the items are not a list of paths")
	else:
		return {"version": VERSION, "player": data.player, "coins": int(data.coins), "items": items}
	return {}


func _refuse_newer(data: Dictionary) -> void:
	if _is_whole(data.get("version")) and data.version > VERSION:
		var cause: String = "it is of version %d, and this game knows only up to %d"
		fail(cause % [data.version, VERSION], ERR_FILE_UNRECOGNIZED)


func _is_whole(value: Variant) -> bool:
	return value is float and value == floorf(value) and absf(value) <= MAX_COINS


func _write(data: Dictionary) -> String:
	return JSON.stringify(data, "\t", false) + "\n"
