extends Case
## The base of the generated cases. `SEED` in the environment gives them other samples.
##
## Both sides of a comparison give an Array of results, which is empty if the call has failed. A
## release build of GDScript checks little, so a twin tests for itself whether it must fail.

const LEAST := -0x7fffffffffffffff - 1
const GREATEST := 0x7fffffffffffffff
const WIDE: Array[int] = [
	0x7fffffff, -0x80000000, 0x80000000, -0x80000001, 0xffffffff, 1 << 32, (1 << 32) + 1, -(1 << 32), GREATEST, LEAST,
]
## Computed, because GDScript's constants do not tell zero from negative zero.
static var negative_zero := -1.0 / INF

var random := RandomNumberGenerator.new()
## A mistake in a case ends a part of it unseen while errors are hidden, and leaves fewer checks than this.
var least_checks := 0

var _reported := {}


func run() -> void:
	random.seed = OS.get_environment("SEED").to_int()
	@warning_ignore("redundant_await")
	await compare()
	Engine.print_error_messages = true
	check(checks >= least_checks, "only %d checks were made" % checks)


func compare() -> void:
	pass


## Hides the errors of the calls that are meant to fail.
func hush() -> void:
	Engine.print_error_messages = false


func pick(choices: Variant) -> Variant:
	return choices[random.randi() % choices.size()]


func chance(share: float) -> bool:
	return random.randf() < share


## An index in or near something of this length, or now and then far outside it.
func index_near(length: int) -> int:
	return pick(WIDE) if chance(0.08) else random.randi_range(-length - 2, length + 1)


## An object of Turmeric source. Errors in the source are shown even after `hush`.
func ours_of(source: String) -> Object:
	var was_printing := Engine.print_error_messages
	Engine.print_error_messages = true
	var script := compile(source)
	Engine.print_error_messages = was_printing
	return script.new()


func gdscript(source: String) -> GDScript:
	var was_printing := Engine.print_error_messages
	Engine.print_error_messages = true
	var script := GDScript.new()
	script.source_code = source
	equal(script.reload(), OK)
	Engine.print_error_messages = was_printing
	return script


## Checks that two values are the same in every bit and type. Each use is reported only once.
func agree(got: Variant, wanted: Variant, use: String, given: Variant = []) -> bool:
	checks += 1
	if var_to_bytes(got) == var_to_bytes(wanted):
		return true
	if use not in _reported and _reported.size() < 40:
		_reported[use] = true
		check(false, "%s of %s gave %s, not %s" % [use, spelt(given), spelt(got), spelt(wanted)])
	return false


func spelt(value: Variant) -> String:
	match typeof(value):
		TYPE_OBJECT, TYPE_DICTIONARY: return str(value).left(300)
		TYPE_ARRAY: return "[%s]" % ", ".join(Array(value.slice(0, 40), TYPE_NIL, "", null).map(spelt))
	return var_to_str(value).left(300).json_escape()


## What an `Expression` gives, as a twin would. It notices failures in a release build too.
func evaluate(expression: Expression, inputs: Array) -> Array:
	var result: Variant = expression.execute(inputs, null, false)
	return [] if expression.has_execute_failed() else [result]


func parse(text: String, names: PackedStringArray) -> Expression:
	var expression := Expression.new()
	equal(expression.parse(text, names), OK)
	return expression
