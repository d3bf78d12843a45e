## Times every case on every side. The sides take turns, so that a slow spell hits them alike.
##
## Turmeric's side is `jit`, or `interpreter` in a process that has `TURMERIC_JIT=0` and in a
## browser. There it runs no other side but GDScript.
extends Node

const Cases := preload("res://cases.gd")
const Limits := preload("res://limits.gd")
const Timings := preload("res://timings.gd")
const WarmUp := preload("res://warm_up.gd")

## The other groups' cases are brief, and a slow spell can outlast a few turns of them.
const LONG_GROUPS: Array[String] = ["compute", "library"]
const SHORT_TURNS := 3

var timings := Timings.new()
var limits := Limits.new()
var warm_up := WarmUp.new()
var has_jit := OS.get_environment("TURMERIC_JIT") != "0" and not OS.has_feature("web")


func _init() -> void:
	for meter: Timings in [timings, limits, warm_up]:
		add_child(meter)


func run_all(rounds: int, filter: String, rust_program: String, lua_main: String) -> void:
	for case in Cases.ALL:
		var path: String = case[0]
		var size: int = case[1]
		if not path.contains(filter):
			continue
		for turn in rounds * (1 if path.get_base_dir() in LONG_GROUPS else SHORT_TURNS):
			await run_inside(path, size, case[2])
			if has_jit and path.begins_with("compute/"):
				run_outside(path, "rust", rust_program, [path.get_file(), str(size)])
				run_outside(path, "luajit", "luajit", [lua_main, path.get_file(), str(size)])
		for meter: Timings in get_children():
			meter.release_scripts()


func run_inside(path: String, size: int, method: StringName) -> void:
	var stem := "res://" + path.replace("cold/", "compute/")
	await report(path, "gdscript", timings, method, stem + ".gd", size)
	if not has_jit:
		await report(path, "interpreter", timings, method, stem + ".tur", size)
	elif path.begins_with("cold/"):
		await report(path, "cold", warm_up, &"time_cold", stem + ".tur", size)
		await report(path, "jit", warm_up, &"time_warm", stem + ".tur", size)
		await report(path, "reloaded", warm_up, &"time_reloaded", stem + ".tur", size)
	else:
		await report(path, "jit", timings, method, stem + ".tur", size)
		if limits.has_case(path):
			await report(path, "rust", limits, method, path, size)


func report(
	path: String, side: String, meter: Timings, method: StringName, subject: String, size: int
) -> void:
	await get_tree().process_frame
	var result: Variant = await meter.call(method, subject, size)
	prints("bench", path, side, result, meter.elapsed)


## A program that is not installed leaves its column empty.
func run_outside(path: String, side: String, program: String, arguments: PackedStringArray) -> void:
	var output: Array[String] = []
	if OS.execute(program, arguments, output) == 0:
		prints("bench", path, side, output[0].strip_edges())
