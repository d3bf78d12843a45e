## Takes one measurement for `cargo xtask bench`, which reads the lines that start with "bench".
##
## The arguments after `--` are one of:
##   race ROUNDS FILTER RUST_PROGRAM LUA_MAIN   time the cases whose path holds FILTER
##   frames EXTENSION FRAMES                    run 1,000 moving nodes for FRAMES frames
##   instances EXTENSION COUNT                  report the memory that COUNT instances take
##   reloads COUNT                              report the memory that COUNT reloads add
extends Node

const Race := preload("res://race.gd")
const Probes := preload("res://probes.gd")


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	var race := Race.new()
	var probes := Probes.new()
	add_child(race)
	add_child(probes)
	await get_tree().process_frame
	match Array(arguments):
		["race", var rounds, var filter, var rust_program, var lua_main]:
			await race.run_all(int(rounds), filter, rust_program, lua_main)
		["frames", var extension, var count]:
			await probes.frames(extension, int(count))
		["instances", var extension, var count]:
			probes.instances(extension, int(count))
		["reloads", var count]:
			await probes.reloads(int(count))
		_:
			printerr("Run this project with `cargo xtask bench`.")
	get_tree().quit()
