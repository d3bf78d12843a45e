extends Label
## Migrates an old save game, plays on, and goes back to the previous save.

const SLOT: String = "user://slot.save"


func _ready() -> void:
	var game: SaveGame = load("res://saves/version_1.save").duplicate()
	_show("Migrated", game)
	_save(game)

	game.coins += 30
	game.items.append(preload("res://items/rope.tres"))
	_save(game)
	_show("Saved", load(SLOT))
	_show("Backup", ResourceFormat.load_backup(SLOT))

	if DisplayServer.get_name() == "headless":
		get_tree().quit()


func _save(game: SaveGame) -> void:
	var error: Error = ResourceSaver.save(game, SLOT)
	if error != OK:
		text += "Not saved: %s\n" % error_string(error)


func _show(heading: String, game: SaveGame) -> void:
	var titles: Array = game.items.map(func(item: Item) -> String: return item.title)
	var line: String = "%s: %s has %d coins and %s" % [heading, game.player, game.coins, ", ".join(titles)]
	print(line)
	text += line + "\n"
