extends Case


func run() -> void:
	var shop: Node = spawn("shop.tur")
	equal(shop.tour(), "12 (0.0, 1.0) 1 2 5 3")
	equal(shop.sign_text(), "open")
	equal(shop.from_gdscript(), 42)
