extends Case
## GDScript changes part of a sum, a map, a set or an option, and what the script shares stays shared.

const REFINED := """(defstruct Dose [amount : #refine{ n : int | (> n 0) }])
(defdata Cure (Rest) (Pill Dose) (Course [days : #refine{ n : int | (< n 30) } then : Cure]))
(defgodot-script A :exports ((cures : (Map cstr Cure)))
  (defn count [] : int (len cures)))"""


func run() -> void:
	var realm: Resource = spawn("realm.tur")
	realm.fill()
	realm.state.Say.volume = 2
	realm.states[2].Walk[1] = 3
	realm.states.append({"Say": {"text": "new"}})
	realm.stock.a.count += 1
	realm.stock["b"] = {"name": "bow", "amount": 4}
	realm.tags.append("old")
	realm.seen.append(8)
	realm.span[1] = "two"
	realm.path.reverse()
	realm.tree.Branch[1] = {"Leaf": 9}
	realm.root.folders[0].folders[0].name = "hud"
	realm.mixed.prize.Item.count = 2
	realm.mixed.either = {"a": 1}
	realm.rows[0][0].count = 3
	equal(realm.state, {"Say": {"text": "hi", "volume": 2.0}})
	equal(realm.states.slice(2), [{"Walk": [Vector2(1, 2), 3.0]}, {"Say": {"text": "new", "volume": 0.25}}])
	equal([realm.stock.a.count, realm.stock.b], [3, {"name": "bow", "count": 4, "rarity": 0}])
	equal([realm.tags, realm.seen, realm.span, realm.path], [["old"], [7, 8], [1, "two"], [2, 1]])
	equal(realm.tree, {"Branch": [{"Leaf": 1}, {"Leaf": 9}]})
	equal([realm.root.folders[0].folders[0].name, realm.rows[0][0].count], ["hud", 3])
	equal([realm.mixed.prize.Item.count, realm.mixed.either], [2, {"(Dictionary Variant Variant)": {"a": 1}}])
	realm.best = {"name": "cap"}
	realm.best.count = 8
	equal(realm.best, {"name": "cap", "count": 8, "rarity": 1})

	_keeps_shared_parts(realm)
	_refuses_wrong_parts(realm)
	_checks_refinements()
	_takes_each_member_of_a_union()


func _keeps_shared_parts(realm: Resource) -> void:
	realm.keep("left")
	realm.purses.left.coins = 50
	realm.grid[Vector2i.ZERO] = [1]
	realm.describe()
	equal(realm.kept_sizes(), [50, 2])

	var purses: Dictionary = realm.purses
	purses["right"] = purses.left
	purses.left = {"coins": 1}
	purses.right.coins = 60
	equal(realm.purses, {"left": {"coins": 1}, "right": {"coins": 60}})
	equal(realm.kept_sizes()[0], 60)

	realm.keep_owners()
	realm.owner.Holder[0].coins = 70
	equal(realm.kept_sizes()[0], 70)


func _refuses_wrong_parts(realm: Resource) -> void:
	var before: String = realm.describe()
	realm.state = "Fly"
	expect_error("`state` is a State, which has no variant `Fly`", "realm.tur:12")
	realm.state = "Hurt"
	expect_error("`state` lacks what a `Hurt` holds", "realm.tur:12")
	realm.states = [{"Walk": [Vector2.ZERO, "far"]}]
	expect_error("`states[0].Walk[1]` expected float", "realm.tur:13")
	realm.stock = {"a": {"name": 3}}
	expect_error("`stock[\"a\"].name` expected String", "realm.tur:14")
	realm.span = [1]
	expect_error("`span` expected 2 elements", "realm.tur:19")
	realm.mixed.letter = "ab"
	equal(realm.describe(), before)
	expect_error("`mixed.letter` holds one character", "realm.tur:29")


func _checks_refinements() -> void:
	var doctor: Object = compile(REFINED).new()
	for bad: Variant in [{"Course": {"days": 40, "then": "Rest"}}, {"Course": {"days": 1, "then": {"Pill": {"amount": 0}}}}]:
		doctor.cures = {"flu": bad}
		expect_error("Refinement failed", ":3")
		equal(doctor.cures, {"flu": bad})
		doctor.count()
		expect_error("Refinement failed", ":4")
	doctor.cures = {"flu": {"Pill": {"amount": 1}}}
	doctor.cures.flu.Pill.amount = -1
	equal([doctor.count(), doctor.cures.flu.Pill.amount], [1, 1])
	expect_error("Refinement failed", ":3")


func _takes_each_member_of_a_union() -> void:
	var holder: Object = compile("(defgodot-script A :exports ((held : (cstr | float | Node | nil))))").new()
	equal(holder.held, null)
	for value: Variant in ["float", 1.5, {"Node": self}, null]:
		holder.held = value
		equal(holder.held, value)
	holder.held = self
	equal(holder.held, {"Node": self})
	holder.held = Vector2.ONE
	expect_error("but the value is Vector2", ":1")
