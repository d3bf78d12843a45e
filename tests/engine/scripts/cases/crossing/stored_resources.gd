extends Case
## A resource in one of Turmeric's values is written to bytes by its path, and read back by `cast`.

const SOURCE := """(defstruct Sky [colors : (Option Gradient)])
(defstruct Diary [extra : Variant notes : Dictionary])
(defn through [bytes : PackedByteArray] : Variant (bytes-to-var bytes))
(defn colors-of [sky : Sky] : Variant sky.colors)
(defn written [colors : Gradient path : cstr] : Array
  (let [sky (Sky (Some colors))
        file (FileAccess/open path FileAccess/WRITE_READ)
        stream (StreamPeerBuffer/new)
        bytes (PackedByteArray)
        typed : (Array Sky) [sky]]
    (file.store-var sky)
    (file.store-var #map{"skies" [sky]})
    (file.seek 0)
    (stream.put-var (vec-of sky))
    (stream.seek 0)
    (bytes.resize 400)
    (bytes.encode-var 0 sky)
    (let [first : Sky (file.get-var) second (file.get-var)]
      [(colors-of first)
       (colors-of (at second.skies 0))
       (colors-of (at (cast (stream.get-var) (Vec Sky)) 0))
       (colors-of (bytes.decode-var 0))
       (colors-of (at (cast (through (var-to-bytes typed)) (Array Sky)) 0))
       (colors-of (ok-val (from-data Sky (through (var-to-bytes sky)))))])))
(defn diary [extra : Variant notes : Dictionary] : Diary
  (through (var-to-bytes (Diary extra notes))))
(defn same [diary : Diary] : Diary diary)
(defn whole [colors : Gradient] : Variant
  (let [stream (StreamPeerBuffer/new)]
    (stream.put-var (Sky (Some colors)) true)
    (stream.seek 0)
    (colors-of (stream.get-var true))))
(defn indirect [colors : Gradient stream : Variant]
  (let [held : Dictionary #map{"sky" (Sky (Some colors))}]
    (if (is? stream nil) (len (var-to-bytes held)) (do (stream.put-var (Sky (Some colors))) 0))))"""


func run() -> void:
	var writer: Object = compile(SOURCE).new()
	var dusk: Gradient = load(beside("dusk.tres"))
	equal(writer.written(dusk, write("skies.bin", "")), [dusk, dusk, dusk, dusk, dusk, dusk])
	equal(writer.diary([dusk], {"$fee": 2}), {"extra": [dusk], "notes": {"$fee": 2}})
	var lookalike := {"$resource": "res://none.tres"}
	equal(writer.same(writer.diary(lookalike, {})).extra, lookalike)

	check(writer.whole(Gradient.new()) is Gradient)
	writer.diary(Gradient.new(), {})
	expect_error("has no file of its own", ".tur:26")
	for stream: Variant in [null, StreamPeerBuffer.new()]:
		writer.indirect(dusk, stream)
		expect_error("holds Gradient, which would be written as its id", ".tur:35")
	refuse("(defstruct Crew [boss : Node])\n(defn f [crew : Crew] (var-to-bytes [crew]))", "cannot be sent or stored", 2)

	writer.colors_of(bytes_to_var(var_to_bytes({"colors": dusk})))
	expect_error("colors: expected Gradient, found only an object's id", ".tur:4")
	writer.colors_of({"colors": {"$resource": get_script().resource_path}})
	expect_error("the argument `sky` of `colors-of`, of type Sky: colors:", ".tur:4")
