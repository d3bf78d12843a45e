@tool
extends "res://addons/driver/editor_driver.gd"

var debugger: Node
var code: CodeEdit
var reason := ""
var stack := []
var variables := {}
var variables_due := -1
var profiled := []
var hero_id: int


func _drive() -> void:
	debugger = get_tree().root.find_children("*", "ScriptEditorDebugger", true, false)[0]
	debugger.connect("breaked", func(stopped, _can_go_on, why, _has_stack): reason = why if stopped else "")
	debugger.connect("stack_dump", func(frames): stack = frames)
	debugger.connect("stack_frame_vars", func(count): variables_due = count)
	debugger.connect("stack_frame_var", _note_variable)
	debugger.connect("debug_data", _note_profiled)
	EditorInterface.edit_script(load("res://hero.tur"))
	await settle()
	code = EditorInterface.get_script_editor().get_current_editor().get_base_editor()

	await _breakpoint_and_steps()
	await _breakpoint_set_while_running()
	await _stepping_in_from_gdscript()
	await _stopping_on_an_error()
	await _trees()
	await _remote_inspector()
	await _repl()
	await _profiler()
	EditorInterface.stop_playing_scene()
	await settle()


func _breakpoint_and_steps() -> void:
	code.set_line_as_breakpoint(14, true)
	EditorInterface.play_main_scene()
	await stopped_at("_ready:15")
	check(reason == "Breakpoint", "the reason is given")
	shows({total = 10, place = Vector2(1.5, 2.0), lives = 3})
	check(variables.stance == {&"=": "(Charging :power 2)", "power": 2.0}, "a member is a tree: %s" % variables.stance)
	check(variables.orders["0"] == {&"=": "(Calm)"} and variables.orders["1"].power == 0.5, "so is a local")
	check(variables.has("self"), "self is shown")
	await step("Step Into", "armour:7 _ready:15")
	await step("Step Over", "armour:8 _ready:15")
	shows({damage = 4, blocked = 8})
	await step("Step Out", "_ready:16")
	shows({total = 17})
	await step("Step Over", "_ready:17")
	code.set_line_as_breakpoint(14, false)
	await go_on()


func _breakpoint_set_while_running() -> void:
	await get_tree().create_timer(1.0).timeout
	code.set_line_as_breakpoint(19, true)
	await stopped_at("_process:20")
	check(variables.get("ticks", 0) > 0, "the game had been running")
	code.set_line_as_breakpoint(19, false)
	await go_on()


func _stepping_in_from_gdscript() -> void:
	await get_tree().create_timer(0.5).timeout
	await answers('(.call-deferred $Hero/Caller "poke")', "Variant")
	await stopped_at("poke:5")
	await step("Step Over", "poke:6")
	await step("Step Into", "armour:7")
	await step("Step Out", "poke:7")
	await go_on()


func _stopping_on_an_error() -> void:
	await answers('(.call-deferred $Hero "share" 0)', "Variant")
	await stopped_at("share:28")
	check(reason.contains("division by zero"), "the error is the reason: " + reason)
	shows({among = 0, loot = 12})
	await go_on()


func _trees() -> void:
	code.set_line_as_breakpoint(36, true)
	await get_tree().create_timer(0.5).timeout
	await answers('(.call-deferred $Hero "pack")', "Variant")
	await stopped_at("pack:37")
	var bag: Dictionary = variables.bag
	hero_id = bag.owner.object_id
	check(bag.hand.tint == Color.ORANGE and bag.purse['"coins"'] == 7, "options and maps unfold: %s" % bag)
	check(bag.price[&"="].contains("fn") and bag.owner is EncodedObjectAsID, "functions and objects show")
	check(variables.many["499"].name == "arrow" and variables.many["..."][&"="] == "99500 more", "a huge vector is cut short")
	check(variables.ring.next.next.next.name == "ring", "a cycle ends")
	check(variables.shelf["0"].name == "cup", "structs in an engine array unfold")
	check(variables.log["0"].power == 1.5, "globals are listed")

	var list: Control = debugger.find_children("*", "EditorDebuggerInspector", true, false)[0]
	var row := func(label: String) -> EditorProperty:
		var rows := list.find_children("*", "EditorProperty", true, false)
		return rows.filter(func(found): return found.label == label).pop_back()
	await until(func(): return row.call("log") != null, "the variables are listed")
	check(row.call("hand") == null, "a tree starts folded")
	for label: String in ["bag", "hand"]:
		row.call(label).find_children("*", "Button", false, false)[0].button_pressed = true
	check(row.call("tint").is_class("EditorPropertyColor"), "it unfolds into Godot's own rows")
	await picture("debugger")
	code.set_line_as_breakpoint(36, false)
	await go_on()


func _remote_inspector() -> void:
	debugger.find_children("*", "EditorDebuggerInspector", true, false)[0].emit_signal("object_selected", hero_id)
	var row := func(way: String) -> EditorProperty:
		var rows := EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false)
		return rows.filter(func(found): return found.get_edited_property() == way).pop_back()
	await until(func(): return row.call("mood/Charging/power") != null, "the game's node has typed rows")
	check(row.call("Members/stance/Charging/power") != null, "so have its fields that are no exports")
	row.call("mood/Charging/power").find_children("*", "EditorSpinSlider", true, false)[0].value = 9.0
	await answers("(.describe $Hero)", "(Charging :power 9)")
	row.call("leash").find_children("*", "Button", true, false)[0].button_pressed = true
	await until(func(): return row.call("leash/held") != null, "a struct unfolds")
	check(row.call("leash/held").is_class("EditorPropertyObjectID") and row.call("leash/length").read_only, "one with an object is read-only")
	await picture("remote")


func _repl() -> void:
	await answers("$Hero.lives", "3")
	await answers("$Hero.stance", "▸ ")
	await answers("$Hero.plans", "▸ ")
	await answers("(.armour $Hero 10)", "19")
	await answers("(def bonus 100)", "bonus : int")
	await answers("(+ bonus 1)", "101 : int")
	await answers("(defn armour [damage : int] : int (* damage 7))", "res://hero.tur")
	await answers("(.armour $Hero 10)", "70")
	await answers('(defn armour [damage : int] : int "soft")', "expected `int`")
	await answers("(.armour $Hero 11)", "77")
	await answers('(str "[b]" "as written")', "[b]as written")
	await answers("(vec-get [1] 5)", "out of bounds")
	await answers("(defstruct Spot [name : cstr at : (Vec Vector2)])", "Spot")
	await answers('(Spot "well" [(Vector2 3 4)])', '▸ (Spot :name "well"')
	var transcript: RichTextLabel = panel().get_child(0)
	panel().show()
	await settle()
	var line := str(transcript.get_parsed_text().count("\n> ") * 2 + 1)
	for branch: String in [line, line + "/1"]:
		transcript.meta_clicked.emit(branch)
	check(transcript.get_parsed_text().contains("0: Vector2(3, 4)"), "an answer unfolds: " + transcript.get_parsed_text())
	check(FileAccess.get_file_as_string("res://hero.tur").contains("blocked"), "the file is untouched")
	var bar := transcript.get_v_scroll_bar()
	await until(func(): return bar.value + bar.page >= bar.max_value - 1, "what unfolds at the end comes into view", 5)
	await picture("repl")


func _profiler() -> void:
	var profiler: Node = debugger.find_children("*", "EditorProfiler", true, false)[0]
	var start: Button = profiler.find_children("*", "Button", true, false)[0]
	start.button_pressed = true
	start.pressed.emit()
	await until(func(): return "res://hero.tur::24::spin" in profiled, "the profiler lists our functions")


func picture(title: String) -> void:
	for folder in OS.get_cmdline_user_args():
		debugger.custom_minimum_size.y = 440
		await settle()
		code.center_viewport_to_caret()
		await settle()
		screenshot(folder.path_join(title + ".png"))


func _note_variable(data: Array) -> void:
	variables[data[0]] = data[3]
	variables_due -= 1


func _note_profiled(message: String, data: Array) -> void:
	if message == "servers:function_signature":
		profiled.append(String(data[0]))


func stopped_at(expected: String) -> void:
	await until(func(): return variables_due == 0, "the game stops at " + expected)
	var found := " ".join(stack.map(func(frame): return "%s:%d" % [frame.function, frame.line]))
	check(found == expected, "the stack is %s, not %s" % [expected, found])


func shows(expected: Dictionary) -> void:
	for name in expected:
		var found = variables.get(String(name))
		check(is_same(found, expected[name]), "%s is %s, not %s" % [name, expected[name], found])


func press(title: String) -> void:
	variables = {}
	variables_due = -1
	var buttons := debugger.find_children("*", "Button", true, false)
	buttons.filter(func(button): return button.tooltip_text == title)[0].pressed.emit()


func step(title: String, expected: String) -> void:
	press(title)
	await stopped_at(expected)


func go_on() -> void:
	press("Continue")
	await until(func(): return reason == "", "the game goes on")


func panel() -> Control:
	return debugger.find_children("*", "TurmericReplPanel", true, false)[0]


func answers(entry: String, expected: String) -> void:
	var transcript: RichTextLabel = panel().get_child(0)
	panel().get_child(1).text_submitted.emit(entry)
	var asked := transcript.get_parsed_text().length()
	await until(func(): return transcript.get_parsed_text().length() > asked, "the game answers " + entry)
	var answer := transcript.get_parsed_text().substr(asked)
	check(answer.contains(expected), "%s gives %s, not %s" % [entry, expected, answer])
