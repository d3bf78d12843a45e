extends Node2D

const SIDES: Array[Vector3i] = [
	Vector3i.RIGHT, Vector3i.LEFT, Vector3i.UP, Vector3i.DOWN, Vector3i.BACK, Vector3i.FORWARD
]
const CORNERS: Array[Vector2] = [Vector2(0, 0), Vector2(1, 0), Vector2(1, 1), Vector2(0, 1)]
const TRIANGLES: Array[int] = [0, 1, 2, 0, 2, 3]

var blocks: Dictionary[Vector3i, int] = {}
var view := MeshInstance3D.new()
var width := 0
var digs := 0
var vertices := 0


func populate(size: int) -> void:
	width = size
	add_child(view)
	for x in size:
		for z in size:
			var height := 4 + (x * x + z * 3) % 5
			for y in height:
				blocks[Vector3i(x, y, z)] = 1 if y == height - 1 else 2 + y % 2


func _process(_delta: float) -> void:
	digs += 1
	blocks.erase(Vector3i(digs * 5 % width, 3, digs * 3 % width))
	var mesh := build_mesh()
	view.mesh = mesh
	vertices += mesh.surface_get_array_len(0)


func build_mesh() -> ArrayMesh:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for cell in blocks:
		for side in SIDES:
			if not blocks.has(cell + side):
				add_face(surface, cell, Vector3(side), blocks[cell])
	return surface.commit()


func add_face(surface: SurfaceTool, cell: Vector3i, normal: Vector3, kind: int) -> void:
	var across := Vector3(normal.y, normal.z, normal.x)
	var along := across.cross(normal)
	var origin := Vector3(cell) + (normal - across - along) * 0.5
	surface.set_normal(normal)
	for index in TRIANGLES:
		var corner := CORNERS[index]
		surface.set_uv((corner + Vector2(kind, 0)) * 0.25)
		surface.add_vertex(origin + across * corner.x + along * corner.y)


func checksum() -> int:
	return vertices + int(view.mesh.get_aabb().get_volume())
