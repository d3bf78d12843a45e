extends "res://suite.gd"

const Link := preload("res://link.gd")

var format: ResourceFormat = preload("res://link_format.gd").new()


func link(word):
	var made := Link.new()
	made.word = word
	return made


func test_a_format_serves_once_registered():
	same(ResourceLoader.exists(put("user://first.link", "first")), false)
	same(format.register(), OK)
	same(format.register(), OK)
	same(fetch("user://first.link").word, "first")
	same(fetch(put("user://where.CHAIN", "where")).word, "user://where.CHAIN")
	same(ResourceSaver.get_recognized_extensions(link("a")).count("link"), 1)
	same(ResourceSaver.get_recognized_extensions(Gradient.new()).has("link"), false)
	same(ResourceSaver.save(Gradient.new(), "user://first.link"), ERR_FILE_UNRECOGNIZED)


func test_a_format_without_extensions_is_refused():
	same(ResourceFormat.new().register(), ERR_INVALID_DECLARATION)


func test_a_failed_decode_gives_no_resource():
	for word in ["half", "nothing", "other", "crash"]:
		same(fetch(put("user://%s.link" % word, word)), null)
	same(fetch(put("user://latin.link", [0xE9])), null)
	same(fetch(put("user://long.link", "a".repeat(301))), null)


func test_a_failed_encode_keeps_the_file():
	var path = put("user://encode/kept.link", "kept")
	same(ResourceSaver.save(link("refuse"), path), ERR_INVALID_DATA)
	same(ResourceSaver.save(link("crash"), path), ERR_INVALID_DATA)
	same(ResourceSaver.save(link(""), path), ERR_INVALID_DATA)
	same(ResourceSaver.save(link("a".repeat(301)), path), ERR_INVALID_PARAMETER)
	same([text_of(path), names_in("user://encode")], ["kept", ["kept.link"]])


func test_the_backup_is_the_previous_version():
	ResourceSaver.save(link("one"), "user://slot.link")
	same(ResourceFormat.load_backup("user://slot.link"), null)
	ResourceSaver.save(link("two"), "user://slot.link")
	ResourceSaver.save(link("three"), "user://slot.link")
	ResourceSaver.save(link("refuse"), "user://slot.link")
	var held = load("user://slot.link")
	var previous := ResourceFormat.load_backup("user://slot.link")
	same([previous.word, previous.resource_path, held.word], ["two", "", "three"])
	# This format would read an empty file, but never writes one.
	ResourceSaver.save(link("four"), put("user://slot.link", ""))
	same(text_of("user://slot.link.bak"), "two")


func test_only_deep_modes_reach_dependencies():
	put("user://inner.link", "old")
	put("user://middle.link", "old\nuser://inner.link")
	var outer = load(put("user://outer.link", "old\nuser://middle.link"))
	var inner = outer.next.next
	put("user://inner.link", "newer")
	put("user://outer.link", "newer\nuser://middle.link")

	same([fetch("user://outer.link", REUSE), outer.word], [outer, "old"])
	var apart = fetch("user://outer.link", IGNORE)
	same([apart.word, apart.next, outer.word], ["newer", outer.next, "old"])
	apart = fetch("user://outer.link", IGNORE_DEEP)
	same([apart.next.next.word, inner.word], ["newer", "old"])
	same([fetch("user://outer.link", REPLACE), outer.word, outer.length, inner.word], [outer, "newer", 5, "old"])
	same([fetch("user://outer.link", REPLACE_DEEP), outer.next.next, inner.word], [outer, inner, "newer"])


func test_dependencies_are_listed_and_checked():
	var path = put("user://colours.link", "a\nres://gradient.tres Gradient")
	same(ResourceLoader.get_dependencies(path), PackedStringArray(["res://gradient.tres"]))
	same(fetch(path).next is Gradient, true)
	same(fetch(put("user://mistyped.link", "a\nres://gradient.tres Curve")), null)
	same(fetch(put("user://dangling.link", "a\nres://gone.tres")), null)


func test_circles_and_long_chains_are_refused():
	put("user://circle_a.link", "a\nuser://circle_b.link")
	put("user://circle_b.link", "b\nuser://circle_a.link")
	for mode in [IGNORE, REUSE, REPLACE, IGNORE_DEEP, REPLACE_DEEP]:
		same(fetch("user://circle_a.link", mode), null)
	for index in 40:
		put("user://chain_%d.link" % index, "a\nuser://chain_%d.link" % (index - 1) if index else "a")
	var work := func(_index):
		same(fetch("user://chain_32.link").word, "a")
		same(fetch("user://chain_39.link"), null)
	in_parallel(1, work)


func test_a_file_cannot_make_code_run():
	var carrier := '[gd_resource type="Resource" format=3]\n[ext_resource type="Script" path="res://trap.gd" id="1"]\n'
	put("user://carrier.tres", carrier + '[resource]\nscript = ExtResource("1")\n')
	put("user://decoy.link", "decoy")
	put("user://decoy.link.remap", '[remap]\npath="user://carrier.tres"\n')
	put("res://scene.tscn", '[gd_scene format=3]\n[ext_resource type="Script" path="res://trap.gd" id="1"]\n[node name="A" type="Node"]\n')
	var outside = "res://../" + put(ProjectSettings.globalize_path("res://").path_join("../outside.tres"), text_of("user://carrier.tres")).get_file()
	for named in ["res://trap.gd", "res://trap.gd/.", "user://carrier.tres", "user://decoy.link", "res://scene.tscn", outside]:
		same(fetch(put("user://hostile.link", "a\n" + named)), null)


func test_threads_keep_their_failures_apart():
	put("user://shared.link", "shared")
	var work := func(index):
		var path = put("user://thread_%d.link" % index, "half" if index == 0 else "%d\nuser://shared.link" % index)
		for turn in 30:
			var loaded = fetch(path, IGNORE_DEEP if index == 0 else IGNORE)
			same(loaded.word + loaded.next.word if loaded else "", "%dshared" % index if index else "")
	var held = load("user://shared.link")
	in_parallel(4, work)
	same(held.word, "shared")


func test_resources_outlive_their_format():
	var held = load(put("user://last.link", "last"))
	format.unregister()
	format.unregister()
	same(ResourceSaver.save(held, "user://last.link"), ERR_FILE_UNRECOGNIZED)
	same([held.word, ResourceLoader.exists("user://first.link")], ["last", false])
	# Left registered, for the engine to exit with.
	format.register()
