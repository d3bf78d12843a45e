extends Node2D

const SIZE := 32

var surface := SurfaceTool.new()


func add_corner(x: int, z: int) -> void:
	var height := sin(x * 0.3) * cos(z * 0.2) * 2.0
	surface.set_uv(Vector2(x, z) / SIZE)
	surface.set_color(Color.WHITE if height > 1.0 else Color.DARK_GREEN)
	surface.add_vertex(Vector3(x, height, z))


func build_terrain() -> ArrayMesh:
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for z in SIZE:
		for x in SIZE:
			add_corner(x, z)
			add_corner(x + 1, z)
			add_corner(x, z + 1)
			add_corner(x + 1, z)
			add_corner(x + 1, z + 1)
			add_corner(x, z + 1)
	surface.generate_normals()
	return surface.commit()


func run(n: int) -> int:
	var total := 0
	for i in n:
		total += build_terrain().surface_get_array_len(0)
	return total
