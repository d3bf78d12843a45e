extends "_files.gd"
## A loaded file follows its format's script through a new version, and is not saved with parts missing.

const FIRST := """(defstruct Purse [coins : int])
(defformat PurseFile :type Purse :extension "purse")"""
const HASTY := """(defstruct Purse [(pence : int 0)])
(defformat PurseFile :type Purse :extension "purse")"""
const SECOND := """(defstruct Purse [pence : int])
(defstruct PurseV1 [coins : int])
(defn to-pence [old : PurseV1] (Purse (* 12 old.coins)))
(defformat PurseFile :type Purse :extension "purse" :version 2 :from [(1 to-pence)])"""


func run() -> void:
	var script: Script = load(write("purse_file.tur", FIRST))
	var path := write("own.purse", envelope("purse", 1, '{"coins": 2}'))
	var purse: Resource = load(path)
	purse.coins = 3

	_edit(script, HASTY)
	expect_error("Cannot keep the loaded value of")
	equal(ResourceSaver.save(purse), ERR_INVALID_DATA)
	expect_error("its format has changed")

	_edit(script, SECOND)
	equal([purse.pence, fetch(path).pence], [36, 24])
	equal(ResourceSaver.save(purse), OK)
	check('"version": 2' in text_of(path) and '"pence": 36' in text_of(path))

	# The last code that compiled goes on serving, as its own version.
	script.source_code = SECOND.replace(":version 2", ":version 3")
	equal(script.reload(true), ERR_PARSE_ERROR)
	expect_error("nothing upgrades files of version 2")
	equal(ResourceSaver.save(fetch(path), path), OK)
	check('"version": 2' in text_of(path))


func _edit(script: Script, source: String) -> void:
	script.source_code = source
	equal(script.reload(true), OK)
