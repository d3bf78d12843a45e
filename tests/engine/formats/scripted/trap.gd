extends Resource


static func _static_init():
	push_error("CHECK FAILED: a data file made a script run")
