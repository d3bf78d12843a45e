extends Case
## The other cases here test the way that they are meant to: in place, or through the interface.


func run() -> void:
	var language: Object = turmeric()
	var is_recent: bool = Engine.get_version_info().hex >= 0x040600
	var is_allowed := OS.get_environment("TURMERIC_LAYOUTS") != "0"
	# Only a debug build of the addon tells.
	check(not language.has_method("knows_layouts") or language.knows_layouts() == (is_recent and is_allowed))
