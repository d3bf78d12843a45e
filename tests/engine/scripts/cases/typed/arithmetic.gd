extends Case
## Compares with GDScript, to the bit, all the arithmetic in the API description.

const Samples := preload("_samples.gd")
const Twins := preload("_twins.gd")
const Uses := preload("_uses.gd")


func run() -> void:
	# The engine complains of many of the values, and then gives a result all the same.
	Engine.print_error_messages = false
	var uses := Uses.new(load("res://description.json").data).all
	Engine.print_error_messages = true
	check(uses.size() > 1000, "only %d uses were derived" % uses.size())
	var twins := Twins.new()
	for use: Uses.Use in uses:
		twins.add(use.types, use.ours, use.theirs)
	twins.compile(self)
	if not faults.is_empty():
		return

	var samples := Samples.new()
	var arguments := {}
	Engine.print_error_messages = false
	for index: int in uses.size():
		var use := uses[index]
		if use.types not in arguments:
			arguments[use.types] = samples.arguments(use.types)
		compare(use, twins.ours_at(index), twins.theirs_at(index), arguments[use.types])
	Engine.print_error_messages = true


func compare(use: Uses.Use, ours: Callable, theirs: Callable, lists: Array) -> void:
	for args: Array in lists:
		if use.divisor >= 0 and may_trap(args[use.divisor]):
			continue
		if ".length" in use.ours and overflows_in_engine(args[0]):
			continue
		var got: Variant = ours.callv(args)
		var wanted: Variant = theirs.callv(args)
		if var_to_bytes(got) != var_to_bytes(wanted) and not differs_only_in_nans(got, wanted) and not differs_by_c_library(use, args, got, wanted):
			check(false, "%s of %s %s gave %s, not %s" % [use.ours, use.types, args, spelt(got), spelt(wanted)])
			return


## Dividing by 0 or -1 can end the engine. `errors/integer_traps` tests what scripts do instead.
func may_trap(divisor: Variant) -> bool:
	var parts: PackedInt32Array = [divisor] if divisor is int else var_to_bytes(divisor).slice(4).to_int32_array()
	return 0 in parts or -1 in parts


## The square of such a length is too large for 64 bits, and what C++ then does is up to its compiler.
func overflows_in_engine(vector: Variant) -> bool:
	if type_string(typeof(vector)) not in ["Vector2i", "Vector3i", "Vector4i"]:
		return false
	var square := 0.0
	for part: int in var_to_bytes(vector).slice(4).to_int32_array():
		square += part * part
	return square >= 2.0 ** 63


## On Windows the engine has MinGW's functions and the addon Microsoft's. They may round the last digit
## differently, and MinGW's lose all digits of a huge angle.
func differs_by_c_library(use: Uses.Use, args: Array, got: Variant, wanted: Variant) -> bool:
	if not OS.has_feature("windows") or use.ours.get_slice(" ", 0) not in ["(sin", "(cos", "(atan2"]:
		return false
	return absf(args[0]) > 1e6 or absf(got - wanted) <= 1e-14 * absf(wanted)


## Which NaN an operation gives is up to the compiler that built the engine.
func differs_only_in_nans(got: Variant, wanted: Variant) -> bool:
	if typeof(got) != typeof(wanted) or Samples.is_whole(type_string(typeof(got))):
		return false
	if got is float:
		return is_nan(got) and is_nan(wanted)
	var ours := var_to_bytes(got)
	var theirs := var_to_bytes(wanted)
	for at: int in range(0, ours.size(), 4):
		if ours.decode_u32(at) != theirs.decode_u32(at):
			if not is_nan(ours.decode_float(at)) or not is_nan(theirs.decode_float(at)):
				return false
	return true


func spelt(value: Variant) -> String:
	return "%s (%s)" % [var_to_str(value), var_to_bytes(value).slice(4).hex_encode()]
