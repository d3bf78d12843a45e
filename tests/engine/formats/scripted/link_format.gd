extends ResourceFormat
## A word, and on a second line perhaps the path of another file. Some words ask for misbehaviour.

const Link := preload("res://link.gd")


func _get_extensions():
	return ["link", ".Chain"]


func _get_resource_type():
	return Link


func _get_size_limit():
	return 300


func _keeps_backup():
	return true


func _decode(bytes):
	var lines := decode_text(bytes).split("\n")
	var link := Link.new()
	link.word = lines[0]
	link.length = lines[0].length()
	if lines.size() > 1:
		link.next = load_dependency(lines[1].get_slice(" ", 0), lines[1].get_slice(" ", 1) if " " in lines[1] else "")
	match link.word:
		"half":
			fail("half of it is missing", ERR_PARSE_ERROR)
		"nothing":
			return OK
		"other":
			return Gradient.new()
		"crash":
			return lines[9]
		"where":
			link.word = get_current_path()
	return link


func _encode(link) -> PackedByteArray:
	if link.word == "refuse":
		fail("the word is refused")
	if link.word == "crash":
		return link.next.missing
	return (link.word + ("\n" + link.next.resource_path if link.next else "")).to_utf8_buffer()


func _get_dependencies(bytes):
	return Array(decode_text(bytes).split("\n").slice(1)).map(func(line): return line.replace(" ", "::"))
