extends Case
## A chain of three, by name and by path.


func run() -> void:
	var puppy: Node = spawn("puppy.tur")
	puppy.spoke.connect(func(): print("heard"))
	puppy.legs = 3
	equal(puppy.speak(), "...woof!3")
	expect_output(["heard"])
	equal([puppy.breed, puppy.weeks], ["mutt", 8])
	check(puppy is ChainDog and puppy is ChainAnimal)
	check(puppy.call("dog?", puppy) and not puppy.call("dog?", spawn("animal.tur")))
	equal(puppy.get_script().get_base_script(), ChainDog)
	var animals: Array[ChainAnimal] = [puppy]
	equal(animals.size(), 1)

	puppy.notification(9000)
	expect_output(["animal", "puppy"])
	puppy.notification(9000, true)
	expect_output(["puppy", "animal"])
