extends Case
## The loader answers for `.tur` in any case, and for each class that a script is.


func run() -> void:
	var path := write("LOUD.TUR", "(defn answer [] : int 42)")
	for hint in ["", "TurmericScript", "Script", "Resource"]:
		check("tur" in ResourceLoader.get_recognized_extensions_for_type(hint), hint)
		var script: TurmericScript = ResourceLoader.load(path, hint)
		equal(script.new().answer(), 42)
	check("tur" not in ResourceLoader.get_recognized_extensions_for_type("Texture2D"))
	var script: TurmericScript = load(path)
	equal(script.get_class(), "TurmericScript")
	equal(str(script), "<TurmericScript#%d>" % script.get_instance_id())
