extends Case
## A counted object that nothing else holds lives until the use of its member has ended.

const SOURCE := """(defgodot-script Coin :extends RefCounted
  :fields ((worth 1) (label "gold") (spot (Vector2 2 3)) (doubled : int :get twice) (next : Coin))
  (defn twice [] : int (* 2 worth))
  (defn with-worth [n : int] : Coin (set! worth n) self)
  (defn drop-next [owner : Coin] : int (set! owner.next nil) worth)
  (defn later [] : int (await (.process-frame (:: (Engine/get-main-loop) Variant))) worth)
  (defn mint [] : Coin (.new (:: (get-script) Variant)))
  (defn variable [] : cstr (let [coin (mint)] coin.label))
  (defn survey []
    (set! (.worth (mint)) 2)
    (inc! (.x (.spot (mint))))
    (set! next (mint))
    (let [purse [(mint)]]
      (print (.worth (mint)) (.label (mint)) (.spot (mint)) (.doubled (mint)) (variable))
      (print (-> (mint) (.with-worth 4) (.with-worth 5) .twice) (.plain (mint)))
      (print (.worth (vec-pop! purse)) (next.drop-next self)))
    (print (await (.later (mint))))))
(defn plain [] : int worth)"""


func run() -> void:
	var coin: RefCounted = compile(SOURCE).new()
	var counts := []
	for _round: int in 4:
		await coin.survey()
		expect_output(["1gold(2.0, 3.0)2gold", "101", "11", "1"])
		counts.append(object_count())
	# GDScript's own waits keep a few objects from the first rounds.
	equal(counts[3], counts[2])
