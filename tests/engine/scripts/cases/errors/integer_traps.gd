extends Case
## Divisions that the processor traps on give an error, or wrap around.

const LEAST := -9223372036854775807 - 1
const LEAST_32 := -2147483648


func run() -> void:
	var object: Object = compile("""(defn divide [a : Variant b : Variant] : Variant [(/ a b) (mod a b)])
(defn grid [a : Vector2i b : int] : Variant [(/ a b) (mod a b)])
(defn wrapped [a : int b : int] : Variant [(posmod a b) (wrapi a 0 b)])""").new()
	for method: Callable in [object.divide, object.grid]:
		equal(method.call(Vector2i(LEAST_32, 6), -1), [Vector2i(LEAST_32, -6), Vector2i.ZERO])
		method.call(Vector2i.ONE, 1 << 32)
		expect_error("zero")
	object.divide(Vector3i.ONE, Vector3i(1, 1, 0))
	expect_error("zero", ".tur:1")
	equal(object.wrapped(LEAST, -1), [0, 0])
	object.wrapped(1, 0)
	expect_error("zero", ".tur:3")
