extends Case
## One typeclass serves scripts of unrelated bases, and each instance must be complete.

const SOURCE := """(def Crate (preload "%s"))
(def Guard (preload "%s"))
(defclass Damageable [a] (hurt [it : a by : int] : int) (title [it : a] : cstr))
(definstance Damageable [Crate] (hurt [it by] (dec! it.planks) it.planks) (title [it] "crate"))
(definstance Damageable [Guard] (hurt [it by] (dec! it.health by) it.health) %s)
(defn ^private strike [^Damageable A] [it : A] : cstr (str (title it) " " (hurt it 3)))
(defn brawl [crate : Crate guard : Guard] : cstr (str (strike crate) ", " (strike guard)))"""


func run() -> void:
	var crate := write("crate.tur", "(defgodot-script Crate :extends Area2D :fields ((planks 4)))")
	var guard := write("guard.tur", "(defgodot-script Guard :extends CharacterBody2D :fields ((health 10)))")
	var rules: Object = compile(SOURCE % [crate, guard, '(title [it] "guard")']).new()
	equal(rules.brawl(adopt(load(crate).new()), adopt(load(guard).new())), "crate 3, guard 7")
	refuse(SOURCE % [crate, guard, ""], "title", 5)
