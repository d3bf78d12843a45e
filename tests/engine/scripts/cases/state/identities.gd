extends Case
## Effects, dynamic variables and `exists` types are the same after their module is read again.

const RULES := """(defmodule rules (export (effect Luck) *scale* roll Sized remember recalled)
  (defeffect Luck [] : int)
  (defdynamic *scale* 1)
  (defclass Sized [a] (size [x : a] : int))
  (definstance Sized [int] (size [x] x))
  (def boxes : (Vec (exists [a] [(Sized a)] a)) [])
  (defn remember [] (vec-push! boxes (pack 3 (exists [a] [(Sized a)] a))))
  (defn recalled [] : int (len boxes))
  (defn roll [] : int (* *scale* (+ %d (perform (Luck))))))"""


func run() -> void:
	var rules: Script = load(write("rules.tur", RULES % 0))
	var player: RefCounted = load(write("player.tur", """(import rules :refer [Luck *scale* roll remember recalled])
(defgodot-script Player :extends RefCounted
  (defn throw [] : int (roll))
  (defn boxed [] : int (remember) (recalled))
  (defn host [between : Callable] : int
    (handle (binding [*scale* 10] (between.call) (throw)) (Luck [] k) (resume k 4))))""")).new()
	equal(player.boxed(), 1)
	var edit := func() -> void:
		rules.source_code = RULES % 1
		equal(rules.reload(true), OK)
	equal(player.host(edit), 50)
	equal(player.boxed(), 2)
