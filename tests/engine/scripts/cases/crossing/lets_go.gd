extends Case
## What leads from data back to its value lets go of both once nothing else holds the data.

const SOURCE := """(defstruct Crate [content : RefCounted tags : Array])
(defn pack [content : RefCounted tags : Array] : (Vec Crate) [(Crate content tags)])"""


func run() -> void:
	var packer: Object = compile(SOURCE).new()
	var tags := []
	var token := RefCounted.new()
	var pack := func(_turn: int) -> Array: return packer.pack(token, tags)
	check(range(2000).all(pack))
	check(token.get_reference_count() < 200, "the dead pile up within a frame")
	# The array is the caller's own, and so is not frozen with the data around it.
	check(not tags.is_read_only())

	await frames(2)
	var before := token.get_reference_count()
	var kept := range(600).map(pack)
	await frames(2)
	# Each vector holds the token, and so does its data.
	equal(token.get_reference_count() - before, 1200)
	kept.clear()
	await frames(5)
	equal(token.get_reference_count(), before)
