extends Case
## Sets and maps whose keys are a script's own types, which have their own `Eq` and `Hash`.


func run() -> void:
	var allotment: RefCounted = spawn("_allotment.tur")
	equal(allotment.sown(), {{"row": 2}: [{"kind": "pea"}]})
	equal(allotment.count({{"row": 2}: [{"kind": "pea"}, {"kind": "bean"}]}), 2)
	equal(allotment.hidden(), [{"row": 3}])
