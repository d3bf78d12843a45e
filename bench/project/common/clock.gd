## Measures the processor time of all the process's threads, from when it is made. Linux only.
@tool
extends RefCounted

## The unit of the times in /proc/self/stat.
const TICK_MILLISECONDS := 10.0

var _threads_before := _of_live_threads()
var _process_before := of_process()


## The exact count leaves out threads that have ended, and the coarse one may be two ticks over.
func milliseconds() -> float:
	var exact := _of_live_threads() - _threads_before
	return maxf(exact, of_process() - _process_before - 2.0 * TICK_MILLISECONDS)


## Milliseconds since the process began.
static func of_process() -> float:
	var fields := _first_line("/proc/self/stat").get_slice(") ", 1).split(" ")
	return (fields[11].to_int() + fields[12].to_int()) * TICK_MILLISECONDS


static func _of_live_threads() -> float:
	# Linux brings a running thread's count up to date when the thread sleeps.
	OS.delay_usec(1)
	var nanoseconds := 0
	for thread in DirAccess.get_directories_at("/proc/self/task"):
		nanoseconds += _first_line("/proc/self/task/%s/schedstat" % thread).get_slice(" ", 0).to_int()
	return nanoseconds / 1e6


static func _first_line(path: String) -> String:
	var file := FileAccess.open(path, FileAccess.READ)
	return file.get_line() if file else ""
