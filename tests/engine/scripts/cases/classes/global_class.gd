extends Case
## GDScript uses a global class as a type, makes one, and reaches its statics and constants.


func run() -> void:
	var before: int = TallyCounter.total_made()
	var counter := TallyCounter.new(10)
	var counters: Array[TallyCounter] = [counter, TallyCounter.new(0)]
	equal(counters[0].bump(), 15)
	equal(TallyCounter.total_made(), before + 2)
	equal(counter.total_made(), before + 2)
	equal(TallyCounter.STEP + 1, 6)
	equal(TallyCounter.ORIGIN.y, 2.0)
	equal(counter.STEP, 5)
	equal(load(beside("counter.tur")).STEP, 5)
	equal(TallyCounter.Mood.ANGRY, 1)
	check((counter as Object) is TallyCounter and not (RefCounted.new() is TallyCounter))
	equal(counter.get_script().get_global_name(), &"TallyCounter")
