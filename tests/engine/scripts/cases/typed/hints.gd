extends Case
## Each hint and heading reaches the inspector as GDScript's annotation of the same name does.

const PAIRS := {
	'(:category "Looks")': '@export_category("Looks")',
	'(:group "Paths" "path_")': '@export_group("Paths", "path_")',
	'(:subgroup "Far" "path_far_")': '@export_subgroup("Far", "path_far_")',
	'(path-far-file : cstr :global-file "*.txt")': '@export_global_file("*.txt") var path_far_file := ""',
	'(path-far-folder : cstr :global-dir true)': '@export_global_dir var path_far_folder := ""',
	'(path-folder : cstr :dir true)': '@export_dir var path_folder := ""',
	'(prompt : cstr :placeholder "Name")': '@export_placeholder("Name") var prompt := ""',
	'(fade : float :exp-easing true)': '@export_exp_easing var fade := 0.0',
	'(tint : Color :color-no-alpha true)': '@export_color_no_alpha var tint: Color',
	'(body : NodePath :node-path [Sprite2D Label])': '@export_node_path("Sprite2D", "Label") var body: NodePath',
	'(seen : int :layers "3d-render")': '@export_flags_3d_render var seen := 0',
	'(shunned : int :layers "avoidance")': '@export_flags_avoidance var shunned := 0',
	'(serial : int :storage true)': '@export_storage var serial := 0',
	'(size : Vector2 :hint [PROPERTY_HINT_LINK "suffix:m"])': '@export_custom(PROPERTY_HINT_LINK, "suffix:m") var size: Vector2',
	'(target : Node2D)': '@export var target: Node2D',
	'(guards : (Array Node2D))': '@export var guards: Array[Node2D]',
	'(pictures : (Dictionary int Texture2D))': '@export var pictures: Dictionary[int, Texture2D]',
	'(mode : Node/ProcessMode)': '@export var mode: Node.ProcessMode',
}
const USAGE := PROPERTY_USAGE_DEFAULT | PROPERTY_USAGE_CATEGORY | PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP


func run() -> void:
	var reference := GDScript.new()
	reference.source_code = "extends Node\n" + "\n".join(PAIRS.values())
	equal(reference.reload(), OK)
	var ours := described(compile("(defgodot-script Hinted :extends Node :exports (%s))" % " ".join(PAIRS.keys())))
	var theirs := described(reference)
	equal([ours.size(), theirs.size()], [PAIRS.size(), PAIRS.size()])
	for index: int in PAIRS.size():
		equal(ours[index], theirs[index])


## Leaves out the heading that names the script itself.
func described(script: Script) -> Array:
	var listed := script.get_script_property_list().slice(-PAIRS.size())
	return listed.map(func(entry): return [str(entry.name), entry.type, entry.hint, entry.hint_string, entry.usage & USAGE])
