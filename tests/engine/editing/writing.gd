@tool
extends "res://hands.gd"
## Writing a script: templates, colours, keys, completion, help and signal handlers.

const METHOD := "(defgodot-script Hero :extends CharacterBody2D\n  (defn go [é : int]\n    %s))\n"


func _drive() -> void:
	EditorInterface.open_scene_from_path("res://main.tscn")
	await templates_compile()
	var code := await open("res://hero.tur")
	await comments_reach_the_help()
	code = await open("res://hero.tur")
	colours_follow_the_theme(code)
	await keys_indent_and_format(code)
	completion_fits_lisp_names(code)
	await errors_show_while_typing(code)
	await warnings_and_the_outline_show(code)
	await click_leads_to_definitions(code)
	await handlers_are_typed_and_placed(await open("res://hero.tur"))


func templates_compile() -> void:
	EditorInterface.get_editor_settings().set_setting("_script_setup_use_script_templates", true)
	var dialog := ScriptCreateDialog.new()
	add_child(dialog)
	var bases := {
		"RefCounted": "Object: Empty", "Sprite2D": "Node: Default", "Resource": "Resource: Custom",
		"CharacterBody2D": "CharacterBody2D: Basic", "CharacterBody3D": "CharacterBody3D: Basic",
		"EditorPlugin": "EditorPlugin: Plugin", "EditorScript": "EditorScript: Basic",
	}
	for base: String in bases:
		dialog.config(base, "res://" + base.to_snake_case())
		dialog.popup_centered()
		choose(dialog, "Turmeric")
		await get_tree().process_frame
		choose(dialog, bases[base])
		dialog.get_ok_button().pressed.emit()
		var script: Script = load("res://%s.tur" % base.to_snake_case())
		check(script.call("is_valid") and script.source_code.contains(" My%s " % base), "the template compiles: " + script.source_code)
		equal(script.get_instance_base_type(), StringName(base), "the template's base")
	dialog.queue_free()
	await settle()


func comments_reach_the_help() -> void:
	var editor := EditorInterface.get_script_editor()
	# Without a display, the editor reads a script's documentation only when it is saved.
	await save_script()
	editor.goto_help('class_name:"hero.tur"')
	await until(func(): return shown_text(editor).contains("Pixels each"), "the help describes an export")
	check(shown_text(editor).contains("The one who [b]moves[/b]."), "a comment is text, not markup")


func colours_follow_the_theme(code: CodeEdit) -> void:
	var colour := func(name: String) -> Color:
		return EditorInterface.get_editor_settings().get_setting("text_editor/theme/highlighting/%s_color" % name)
	var at := func(line: int, column: int) -> Color:
		return code.syntax_highlighter.get_line_syntax_highlighting(line)[column].color
	fill(code, '(when "é;\nb" (go-on 1))')
	equal([at.call(0, 1), at.call(0, 6), at.call(1, 0)], ["control_flow_keyword", "string", "string"].map(colour), "colours")
	equal([at.call(1, 4), at.call(1, 10)], ["function", "number"].map(colour), "colours after a long string")


func keys_indent_and_format(code: CodeEdit) -> void:
	fill(code, "")
	type("(defn f []\n(let [a 'x\nb 2]\n(print a\nb)")
	equal(code.text, "(defn f []\n  (let [a 'x\n        b 2]\n    (print a\n           b)))", "typed code")

	fill(code, "(do\n      ‸1)")
	press(KEY_TAB)
	equal(code.text, "(do\n  1)", "Tab")

	fill(code, "(do\n1\n\t\t2)")
	choose(EditorInterface.get_script_editor(), "Auto Indent")
	equal(code.text, "(do\n  1\n  2)", "Auto Indent")

	for untidy in ["(do  1\n\n\n2\n )\n(f) (g)", "(do 1\n\n2) (f) (g)"]:
		fill(code, untidy)
		press(KEY_MASK_SHIFT | KEY_MASK_ALT | KEY_F)
		equal(code.text, "(do 1\n\n    2)\n(f)\n(g)\n", "the formatter")
		code.undo()
		equal(code.text, untidy, "formatting is one step to undo")

	EditorInterface.get_editor_settings().set_setting("text_editor/behavior/indent/size", 8)
	EditorInterface.get_editor_settings().notify_property_list_changed()
	get_tree().root.propagate_notification(EditorSettings.NOTIFICATION_EDITOR_SETTINGS_CHANGED)
	await get_tree().process_frame
	equal([code.indent_use_spaces, code.indent_size], [true, 2], "indentation after a change of settings")


func completion_fits_lisp_names(code: CodeEdit) -> void:
	var cases := [
		["(move-and-sl‸)", "move-and-slide", "(move-and-slide)"],
		["(mas‸)", "move-and-slide", "(move-and-slide)"],
		["(print é velocity.len‸)", "length-squared", "(print é velocity.length-squared)"],
		["(Input/get-a‸)", "get-axis", "(Input/get-axis)"],
		["(Input/ge‸)", "Input/get-axis", "(Input/get-axis)"],
		["Vector2/‸", "Vector2/ZERO", "Vector2/ZERO"],
		["$Bo‸", "Body/Sprite", "$Body/Sprite"],
		["%‸", "Sprite", "%Sprite"],
	]
	for case: Array in cases:
		fill(code, METHOD % case[0])
		code.request_code_completion()
		var index := code.get_code_completion_options().map(func(option): return option.display_text).find(case[1])
		check(index >= 0, "%s offers %s" % [case[0], case[1]])
		code.set_code_completion_selected_index(maxi(index, 0))
		code.confirm_code_completion()
		equal(code.text, METHOD % case[2], "the completed text")

	for case: Array in [["velocity.len", "velocity.length"], ["velocity.length", "velocity.length\n    "]]:
		fill(code, METHOD % (case[0] + "‸"))
		code.request_code_completion()
		code.set_code_completion_selected_index(code.get_code_completion_options().map(func(option): return option.display_text).find("length"))
		type("\n")
		equal(code.text, METHOD % case[1], "Enter completes a name, or else breaks the line")

	fill(code, METHOD % "(rotate ‸)")
	code.request_code_completion()
	equal(code.get_code_completion_options(), [], "options after a space")
	for index in Engine.get_script_language_count():
		var language := Engine.get_script_language(index)
		if language.is_class("TurmericLanguage"):
			var hint: String = language.complete_code_for_test(code.get_text_for_code_completion(), "res://hero.tur").call_hint
			equal(hint.get_slice(char(0xffff), 1), "radians : float", "the hinted parameter")


func errors_show_while_typing(code: CodeEdit) -> void:
	fill(code, METHOD % "‸")
	type("(move-and-slid)")
	var editor := EditorInterface.get_script_editor()
	await until(func(): return shown_text(editor).contains("did you mean `move-and-slide`"), "the error is shown")
	check(code.get_line_background_color(2) != code.get_line_background_color(1), "the error's line is marked")


func warnings_and_the_outline_show(code: CodeEdit) -> void:
	fill(code, "(defgodot-script Hero :extends Node2D :fields ((rotation : int))\n  (defn run-far [] nil)\n  (defn stop [] nil))\n‸")
	type(" ")
	var editor := EditorInterface.get_script_editor()
	var is_warning := func(label: RichTextLabel) -> bool: return label.get_parsed_text().contains("hides the property `rotation`")
	await until(func(): return controls(editor, "RichTextLabel").any(is_warning), "the warning is listed")
	var outlines := controls(editor, "ItemList").filter(func(list): return list.item_count == 2 and list.get_item_text(0) == "run_far")
	equal(outlines.size(), 1, "lists of the methods")
	for outline: ItemList in outlines:
		outline.item_selected.emit(1)
		await until(func(): return code.get_caret_line() == 2, "the outline leads to the method")


func click_leads_to_definitions(code: CodeEdit) -> void:
	fill(code, "(defn two-words [] 1)\n\n(defn f [] (two-words) (Input/get-axis \"a\" \"b\"))")
	code.symbol_lookup.emit("words", 2, 18)
	await until(func(): return code.get_caret_line() == 0, "the click goes to the definition")
	code.symbol_lookup.emit("axis", 2, 35)
	var editor := EditorInterface.get_script_editor()
	await until(func(): return shown_text(editor).contains("get_axis"), "the click opens the engine's help")


func handlers_are_typed_and_placed(code: CodeEdit) -> void:
	fill(code, METHOD % "nil" + "\n(def LAST 1)\n")
	var arguments := PackedStringArray(["the_body: Node2D", "mode: Node.ProcessMode", "names: Array[String]"])
	for attempt in 2:
		get_parent().emit_signal("script_add_function_request", EditorInterface.get_edited_scene_root(), "_on_body_entered", arguments)
	var handler := "nil)\n\n  (defn _on-body-entered [the-body : Node2D mode : int names : (Array cstr)]\n    nil"
	equal(FileAccess.get_file_as_string("res://hero.tur"), METHOD % handler + "\n(def LAST 1)\n", "the saved script")
	check(load("res://hero.tur").call("is_valid"), "the handler compiles")
