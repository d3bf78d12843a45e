extends Case
## Exports whose forms are easy to mistake, or whose parts have code of their own.

const SOURCE := """(defstruct ^heap Door [open? : bool])
(defstruct Roll [(pips : int (+ 10 (randi-range 1 6))) label : cstr])
(defstruct Boxed [A] [(all : (Vec A) []) (first : (Option A) (None))])
(defstruct Lamp [watts : int])
(definstance Drop [Lamp] (drop [lamp] (print "off " lamp.watts)))
(defdata Socket (Empty) (Lit Lamp))
(defdata Suit (Hearts) (Spades))
(defopaque Percent #refine{n : int | (<= n 100)})
(defgodot-script A
  :exports ((maybe : (Option (Map cstr int))) (loose : (Option Variant)) (suit : Suit (Spades))
            (doors : (Array Door)) (rooms : (Dictionary cstr Door)) (rolls : (Vec Roll)) (boxed : (Boxed Suit))
            (socket : Socket) (share : Percent) (suits : (Map cstr (Set cstr))) (level : (Option int) :range [0 9]))
  :fields ((kept : (Vec Door)))
  (defn keep [] (vec-push! kept (at doors 0)) (vec-push! kept (at rooms "hall")))
  (defn are-open [] : Array (Array (map kept (fn [door : Door] : bool door.open?))))
  (defn shown [] : cstr (str (inspect maybe) (some? loose))))"""

const SCENE := """[gd_resource type="Resource" format=3]
[ext_resource type="Script" path="%s" id="1"]
[resource]
script = ExtResource("1")
stock = {"a": {"amount": 5, "name": "axe", "rarity": 0}, "b": {"name": "bow", "rarity": 1}}
state = {"Say": {"text": "hi"}}
"""


func run() -> void:
	var script := compile(SOURCE)
	var held: Object = script.new()
	equal([held.suit, script.get_property_default_value("suit")], ["Spades", "Spades"])
	equal(held.boxed, {"all": [], "first": null})
	held.maybe = {"Some": 1}
	held.loose = {"Some": null}
	equal([held.maybe, held.loose], [{"Some": 1}, {"Some": null}])
	check("Some" in held.shown() and held.shown().ends_with("true"), held.shown())

	held.doors = [{"open?": false}]
	held.rooms = {"hall": {"open?": false}}
	held.keep()
	held.doors[0]["open?"] = true
	held.rooms.hall["open?"] = true
	equal([held.doors.size(), held.rooms.size(), held.are_open()], [1, 1, [true, true]])

	held.rolls.append({"label": "lucky"})
	check(held.rolls[0].pips > 10, "a default that only the game can tell was not used")
	held.suits = {&"Hearts": ["a", "a"]}
	held.suits.Hearts.append("b")
	equal(held.suits.Hearts.size(), 2)

	held.socket = {"Lit": {"watts": 40}}
	held.socket.Lit.watts = 60
	equal(held.socket, {"Lit": {"watts": 60}})
	expect_output([])
	held.socket = "Empty"
	expect_output(["off 60"])

	held.share = 120
	expect_error("Refinement failed", ":12")
	equal(held.share, 120)
	refuse("(defstruct Sign [(text : cstr :range [0 1])])\n(defgodot-script A :exports ((sign : Sign)))", "`:range` does not suit", 1)

	var realm := load(write("earlier.tres", SCENE % beside("realm.tur")))
	equal([realm.stock.a.count, realm.stock.b.count, realm.state.Say.volume], [5, 1, 0.25])
