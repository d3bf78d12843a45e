extends Case
## An integer from the engine that a narrow type cannot hold is an error, wherever it comes in.

const SOURCE := """(defstruct Pixel [shade : uint8])
(defgodot-script A :extends Node
  :exports ((level : uint8 7) (steps : (Vec int16)) (pixel : Pixel) (spare : (Option int8)))
  :fields ((count : uint32))
  (defn take [n : int8] : int (as int n))
  (defn first [items : Array] : int (as int (cast (at items 0) uint16))))"""


func run() -> void:
	var script := compile(SOURCE)
	var node: Node = adopt(script.new())
	for bad: int in [256, -1]:
		node.level = bad
		expect_error("`level` holds 0 to 255, so %d does not fit" % bad, ":3")
	equal(node.level, 7)
	node.level = 255
	node.steps = [-32768, 32767]
	node.steps.append(32768)
	node.pixel = {"shade": 300}
	expect_error("`pixel.shade` holds 0 to 255", ":3")
	equal([node.level, node.pixel, node.steps], [255, {"shade": 0}, [-32768, 32767]])
	expect_error("`steps[2]` holds -32768 to 32767", ":3")
	node.spare = 128
	expect_error("`spare` holds -128 to 127", ":3")
	node.count = 1 << 32
	expect_error("`count` holds 0 to 4294967295", ":4")

	equal([node.take(-128), node.first([65535])], [-128, 65535])
	node.take(128)
	expect_error("128 does not fit in int8", ":5")
	node.first([65536])
	expect_error("65536 does not fit in uint16", ":6")

	var listed := script.get_script_property_list().filter(func(info: Dictionary) -> bool: return info.name == "level")
	equal([listed[0].hint, listed[0].hint_string], [PROPERTY_HINT_RANGE, "0,255,1"])
