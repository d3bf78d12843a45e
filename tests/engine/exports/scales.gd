class_name Scales
extends RefCounted


func weight() -> int:
	return 5
