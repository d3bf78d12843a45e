## Times every case on every side. The sides take turns, so that a slow spell hits them alike.
##
## Turmeric's side is `jit`, or `interpreter` in a process that has `TURMERIC_JIT=0`.
extends Node

const Cases := preload("res://cases.gd")
const Timings := preload("res://timings.gd")

var timings := Timings.new()
var has_jit := OS.get_environment("TURMERIC_JIT") != "0"


func _ready() -> void:
	add_child(timings)


func run_all(rounds: int, filter: String, rust_program: String, lua_main: String) -> void:
	for case in Cases.ALL:
		var path: String = case[0]
		var size: int = case[1]
		if not path.contains(filter):
			continue
		for turn in rounds:
			await run_inside(case, "gdscript", "gd")
			await run_inside(case, "jit" if has_jit else "interpreter", "tur")
			if has_jit and path.begins_with("compute/"):
				run_outside(path, "rust", rust_program, [path.get_file(), str(size)])
				run_outside(path, "luajit", "luajit", [lua_main, path.get_file(), str(size)])
		timings.release_scripts()


func run_inside(case: Array, side: String, extension: String) -> void:
	await get_tree().process_frame
	var result: Variant = await timings.call(case[2], "res://%s.%s" % [case[0], extension], case[1])
	prints("bench", case[0], side, result, timings.elapsed)


## A program that is not installed leaves its column empty.
func run_outside(path: String, side: String, program: String, arguments: PackedStringArray) -> void:
	var output: Array[String] = []
	if OS.execute(program, arguments, output) == 0:
		prints("bench", path, side, output[0].strip_edges())
