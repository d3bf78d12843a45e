extends SceneTree
## Saves and loads the same creatures in each way that is named: `-- COUNT ROUNDS WAYS...`.
##
## Prints each way's best times in microseconds and the size of its file, and then how much the
## peak of the process's memory has grown. Each save but the first replaces a file, with a backup.

const World := preload("world.gd")
const EXTENSIONS: Dictionary[String, String] = {
	"tres": "tres", "typed": "world", "resource": "world", "binary": "packedworld"
}

var _typed: RefCounted = load("res://typed.tur").new()
var _twin: World = World.new()
var _count: int


func _initialize() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	var ways: PackedStringArray = arguments.slice(2)
	var before: int = _peak_bytes()
	_count = arguments[0].to_int()
	if "tres" in ways:
		_populate_twin()
	if ways != PackedStringArray(["tres"]):
		_typed.populate(_count)
	for way: String in ways:
		_race(way, arguments[1].to_int())
	print("memory %d" % (_peak_bytes() - before))
	quit()


func _populate_twin() -> void:
	for n: int in _count:
		var creature: World.Creature = World.Creature.new()
		creature.name = "creature %d" % n
		creature.level = n % 60
		creature.health = n * 0.37
		creature.position = Vector2(n, n * 0.25)
		creature.tame = n % 3 == 0
		_twin.creatures.append(creature)


func _race(way: String, rounds: int) -> void:
	var path: String = "user://%s%d.%s" % [way, _count, EXTENSIONS[way]]
	var resource: Resource = _twin if way == "tres" else _typed.as_resource() if way == "resource" else null
	var saves: Array[int] = []
	var loads: Array[int] = []
	for _round: int in rounds:
		var start: int = Time.get_ticks_usec()
		var is_saved: bool = ResourceSaver.save(resource, path) == OK if resource else _typed.write(path, way == "binary")
		saves.append(Time.get_ticks_usec() - start)
		start = Time.get_ticks_usec()
		var level: int = _last_level(path) if resource else _typed.read(path, way == "binary")
		loads.append(Time.get_ticks_usec() - start)
		if not is_saved or level != (_count - 1) % 60:
			push_error("The creatures did not come back from %s." % path)
	var size: int = FileAccess.open(path, FileAccess.READ).get_length()
	print("%s save %d\n%s load %d\n%s size %d" % [way, saves.min(), way, loads.min(), way, size])


## Loading includes letting go of what was loaded, in every way.
func _last_level(path: String) -> int:
	var loaded: Resource = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	return loaded.creatures[-1].level if loaded is World else _typed.last_level_of(loaded)


## The engine's own count leaves out what an extension allocates, so this asks Linux.
func _peak_bytes() -> int:
	var status: FileAccess = FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line: String = status.get_line()
		if line.begins_with("VmHWM:"):
			return line.to_int() * 1024
	return 0
