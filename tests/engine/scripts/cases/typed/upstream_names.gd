extends Case
## Each family of upstream's natives and prelude compiles, and gives its value.

const EXPRESSIONS := {
	'(godot-num->str 2.5)': "2.5",
	'(godot-num->str true)': "true",
	'(godot-call-c (godot-singleton "OS") "get_class")': "OS",
	'(str (node/get-class (input)) (node/get-class (engine)) (node/get-class (os)) (node/get-class (time)))': "InputEngineOSTime",
	'(node/get-class (singleton "ProjectSettings"))': "ProjectSettings",
	'(do (godot-call-v (godot-self) "set_z_index" 3) (godot-call-f (godot-self) "get_z_index"))': 3.0,
	'(godot-call-b (godot-self) "get_z_index")': true,
	'(godot-call-c (godot-self) "get_z_index")': "",
	'(let [a (array-new)] (array-push-i a 4) (godot-call-pack-v (godot-self) "set_meta" "four" a) (godot-call (godot-self) "get_meta" "four"))': 4,
	'(let [a (array-new)] (array-push-c a "four") (godot-call-pack (godot-self) "get_meta" a))': 4,
	'(let [a (array-new)] (array-push-c a "four") (cross-call-pack (godot-self) "has_meta" a))': true,
	'(cross-call (godot-self) "get_z_index")': 3,
	'(node/get-class (godot-preload "res://cases/typed/sign.tscn"))': "PackedScene",
	'(let [v (godot-vec3 1 2.5 3)] (Vector3 (godot-vec3-x v) (godot-vec3-y v) (godot-vec3-z v)))': Vector3(1, 2.5, 3),
	'(let [v (node/vec3 1.0 2.0 3.0)] (Vector3 (node/vec3-x v) (node/vec3-y v) (node/vec3-z v)))': Vector3(1, 2, 3),
	'(let [c (godot-color 1 2 3 4)] (Color (godot-color-r c) (godot-color-g c) (godot-color-b c) (godot-color-a c)))': Color(1, 2, 3, 4),
	'(let [c (node/color 1.0 2.0 3.0 4.0)] (Color (node/color-r c) (node/color-g c) (node/color-b c) (node/color-a c)))': Color(1, 2, 3, 4),
	'(let [r (godot-rect2 1 2 3 4)] (Rect2 (godot-rect2-x r) (godot-rect2-y r) (godot-rect2-w r) (godot-rect2-h r)))': Rect2(1, 2, 3, 4),
	'(let [r (node/rect2 1.0 2.0 3.0 4.0)] (Rect2 (node/rect2-x r) (node/rect2-y r) (node/rect2-w r) (node/rect2-h r)))': Rect2(1, 2, 3, 4),
	'(godot-xform2d-origin (Transform2D 0.0 (Vector2 1 2)))': Vector2(1, 2),
	'(godot-xform2d-rotation (Transform2D 0.5 Vector2/ZERO))': 0.5,
	'(godot-xform3d-origin (Transform3D Basis/IDENTITY Vector3/UP))': Vector3.UP,
	'(let [a (godot-array-new)] (godot-array-push a 2.5) [(godot-array-len a) (godot-array-get a 0) (godot-array-get-i a 0) (godot-array-get-f a 0) (godot-array-get-c a 0)])': [1, 2.5, 2, 2.5, ""],
	'(let [a (array-new)] (array-push-i a 1) (array-push-f a 2.5) (array-push-b a true) [(array-get-i a 0) (array-get-f a 1) (array-get-b a 2)])': [1, 2.5, true],
	'(let [d (godot-dict-new)] (godot-dict-set d "k" 2) [(godot-dict-has d "k") (godot-dict-get d "k") (godot-dict-get d "x") (godot-dict-get-f d "k") (godot-dict-get-c d "k") (godot-dict-get-b d "x")])': [true, 2, null, 2.0, "", false],
	'(let [d (dict-new)] (dict-set-i d "i" 1) (dict-set-b d "b" true) (dict-set-c d "c" "x") [(dict-get-i d "i") (dict-get-b d "b") (dict-get-c d "c") (dict-has? d "f")])': [1, true, "x", false],
	'(let [r (godot-call (godot-self) "get_canvas_item")] [(godot-rid-valid? r) (rid-valid? r) (> (rid-id r) 0) (= (rid-id r) (godot-rid-id r))])': [true, true, true, true],
	'(do (node/set-position (node/self) (node/vec2 1.0 2.0)) (node/vec2-y (node/get-position (node/self))))': 2.0,
	'(do (node/set-scale (node/self) (node/vec2 2.0 3.0)) (godot-call (node/self) "get_scale"))': Vector2(2, 3),
	'(do (node/set-modulate (node/self) (node/color 1.0 0.0 0.0 1.0)) (node/get-modulate (node/self)))': Color.RED,
	'(node/get-name (nh->int (int->nh (node/self))))': "Subject",
	'(node/vec2-x (int->vec2h (vec2h->int (node/vec2 6.0 0.0))))': 6.0,
	'[(is-class? (node/self) "Node2D") (is-class? (node/self) "Label")]': [true, false],
	'[(input/is-action-pressed? "ui_left") (input/is-action-just-pressed? "ui_left") (input/is-action-pressed? "ui_up")]': [true, true, false],
	'(input/get-axis "ui_left" "ui_right")': -1.0,
	'(node/get-name (tree/get-root))': "root",
	'(node/get-class (timer/one-shot 0.0 (fn [] nil)))': "SceneTreeTimer",
	'[(>= (engine/get-frames-drawn) 0) (> (engine/get-process-fps) 0.0) (> (os/get-system-time-msecs) 0)]': [true, true, true],
	'(do (node/queue-free (node/self)) (godot-call-b (node/self) "is_queued_for_deletion"))': true,
}
const PACKED := {
	byte = ["200", 200], int32 = ["-5", -5], int64 = ["4294967296", 1 << 32], float32 = ["0.5", 0.5], float64 = ["0.1", 0.1],
	string = ['"a"', "a"], vec2 = ["Vector2/UP", Vector2.UP], vec3 = ["Vector3/UP", Vector3.UP], color = ["Color/RED", Color.RED],
}


func run() -> void:
	var expressions := EXPRESSIONS.duplicate()
	for kind: String in PACKED:
		for names: Array in [["godot-packed-" + kind, "godot-packed-size"], ["packed-" + kind, "packed-%s-size" % kind]]:
			var use := "(let [p ({0}-new)] ({0}-push p {2}) [({1} p) ({0}-get p 0)])".format(names + [PACKED[kind][0]])
			expressions[use] = [1, PACKED[kind][1]]
	var uses := expressions.keys()
	var source := ""
	for index: int in uses.size():
		source += "(defn f%d [] : Variant %s)\n" % [index, uses[index]]
	var node := Node2D.new()
	node.name = "Subject"
	node.set_script(compile(source))
	add_child(node)
	Input.action_press("ui_left")
	for index: int in uses.size():
		equal([uses[index], node.call("f%d" % index)], [uses[index], expressions[uses[index]]])
	Input.action_release("ui_left")
	await frames(2)
