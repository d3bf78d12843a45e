extends "res://suite.gd"
## Runs in the save game example.


func test_a_newer_file_is_refused_and_left_intact():
	var newer := '{"version": 3, "party": []}'
	var path = put("user://newer/slot.save", newer)
	same(fetch(path), null)
	same(ResourceSaver.save(SaveGame.new(), path), ERR_FILE_UNRECOGNIZED)
	same([text_of(path), names_in("user://newer")], [newer, ["slot.save"]])


func test_a_damaged_file_is_refused_and_may_be_replaced():
	var whole = text_of("res://saves/version_1.save")
	same(fetch(put("user://cut.save", whole.left(30))), null)
	same(fetch(put("user://rich.save", whole.replace("12", '"many"'))), null)
	same(fetch(put("user://code.save", whole.replace("items/lantern.tres", "main.gd"))), null)
	same(ResourceSaver.save(SaveGame.new(), "user://cut.save"), OK)
