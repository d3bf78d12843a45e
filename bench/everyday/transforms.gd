extends Node2D

var pose := Transform3D.IDENTITY
var rig := Node3D.new()


func _ready() -> void:
	add_child(rig)


func follow(target: Vector3, delta: float) -> void:
	var wanted := pose.looking_at(target, Vector3.UP)
	var turn := pose.basis.get_rotation_quaternion().slerp(
		wanted.basis.get_rotation_quaternion(), delta * 4.0
	)
	pose.basis = Basis(turn).orthonormalized()
	pose.origin += -pose.basis.z * delta * 3.0
	rig.transform = pose.translated_local(Vector3(0, 2, 5))


func run(n: int) -> int:
	var total := 0
	for i in n:
		var target := Basis(Vector3.UP, i * 0.002) * Vector3(40, 3, 0)
		follow(target, 1.0 / 64.0)
		var seen := rig.transform.affine_inverse() * target
		total += int(seen.length() + pose.basis.get_euler().y)
	return total
