extends Case
## A file as other editors save it runs, reports the same lines and is saved back unchanged.

const SOURCE := '(defn word [] : cstr "größe")\n(defn divide [n : int] : int\n  (/ 1 n))'


func run() -> void:
	var bom := PackedByteArray([0xEF, 0xBB, 0xBF])
	var crlf := (SOURCE + "\n").replace("\n", "\r\n").to_utf8_buffer()
	var files := {"plain.tur": SOURCE.to_utf8_buffer(), "bom.tur": bom + SOURCE.to_utf8_buffer(), "crlf.tur": crlf, "both.Tur": bom + crlf}
	for file in files:
		var path := write(file, files[file])
		var script: TurmericScript = load(path)
		equal(script.new().word(), "größe")
		script.new().divide(0)
		expect_error("zero", file + ":3")
		equal(ResourceSaver.save(script, path), OK)
		equal(FileAccess.get_file_as_bytes(path), files[file])
