extends Case

const FAILED := "Refinement failed"


func run() -> void:
	await any_order()
	await broken_values_are_kept()
	named_fields()
	zeros()
	containers()


func stored(file: String, properties: String) -> Resource:
	var head := '[gd_resource type="Resource" format=3]\n[ext_resource type="Script" path="%s" id="1"]\n'
	return load(write(file, head % beside("tank.tur") + '[resource]\nscript = ExtResource("1")\n' + properties))


func saved_again(tank: Resource) -> String:
	var path := write("again.tres", "")
	equal(ResourceSaver.save(tank, path), OK)
	return FileAccess.get_file_as_string(path)


func any_order() -> void:
	var tank := stored("full.tres", "level = 70\nreserve = 60\ncapacity = 80\n")
	var copy := tank.duplicate()
	# The copy is also given the zeros of the exports that have no value yet.
	expect_error("`main-pump`", "tank.tur:11")
	expect_error("`serial`", "tank.tur:12")
	for each: Resource in [tank, copy]:
		equal([each.read("level"), each.reserve, each.capacity], ["70", 60, 80])
	await frames(2)


func broken_values_are_kept() -> void:
	var lines: Array[String] = ["level = 11", "spill = -2", "leak = -3", 'pumps = [{"rate": -4}]']
	var tank := stored("broken.tres", "\n".join(lines) + "\n")
	expect_error("`spill`", "tank.tur:8")
	expect_error(FAILED, "tank.tur:18")
	expect_error("`pumps`", "tank.tur:10")
	await frames(2)
	expect_error("`level`", "tank.tur:5")
	var text := saved_again(tank)
	for part: String in lines.slice(0, 3) + ['"rate": -4']:
		check(part in text, text)
	for index: int in 3:
		tank.read(["level", "spill", "pumps"][index])
		expect_error(FAILED, "tank.tur:%d" % (28 + index))
	tank.spill = 2
	tank.pumps[0].rate = 4
	tank.resize(11)
	equal([tank.read("level"), tank.read("spill"), tank.read("pumps")], ["11", "2", "1"])


func named_fields() -> void:
	var tank: Resource = spawn("tank.tur")
	tank.resize(5)
	tank.resize(4)
	expect_error("`level`", "tank.tur:19")
	equal(tank.capacity, 5)
	tank.keep(6)
	expect_error("`reserve`", "tank.tur:20")
	tank.capacity = 3
	tank.read("level")
	expect_error("`level`", "tank.tur:28")


func zeros() -> void:
	var tank: Resource = spawn("tank.tur")
	for index: int in 3:
		tank.read(["main-pump", "serial", "label"][index])
		expect_error(FAILED, "tank.tur:%d" % (31 + index))
	tank.main_pump = {"rate": 2}
	tank.serial = 7
	tank.name_it("oil")
	equal([tank.read("main-pump"), tank.read("serial"), tank.read("label")], ["2", "7", "oil"])


func containers() -> void:
	var tank: Resource = spawn("tank.tur")
	tank.refills.append(3)
	equal(tank.read("refills"), "3")
	tank.refills.append(-1)
	tank.read("refills")
	expect_error("`refills`", "tank.tur:34")
	equal(tank.refill(0), 3)
	tank.refill(1)
	expect_error(FAILED, "tank.tur:23")
	tank.forget()
	equal(tank.refills.size(), 0)

	tank.note_day(1)
	tank.note_day(-1)
	expect_error(FAILED, "tank.tur:22")
	equal(tank.by_day.keys(), [1])
	tank.by_day[2] = -1
	tank.read("by-day")
	expect_error("`by-day`", "tank.tur:35")
