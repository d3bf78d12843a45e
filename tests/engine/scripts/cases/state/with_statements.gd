extends Case
## Statements that run again neither touch carried state nor leave stale what is computed below them.

const SOURCE := """(defstruct Coin [value : %s])
(def STEP %d)
(def purse : (Vec Coin) [])
(def wallet purse)
(vec-push! purse (Coin 1))
(def ladder : (Vec int) [])
(vec-push! ladder STEP)
(def TOP (* 10 (vec-get ladder 0)))
(def ABOVE (+ TOP 1))
(defgodot-script Bank :extends RefCounted
  (defn earn [] (vec-push! purse (Coin 2)))
  (defn state [] : Array [(len purse) (len wallet) TOP ABOVE]))"""


func run() -> void:
	var script := compile(SOURCE % ["int", 1])
	var bank: RefCounted = script.new()
	bank.earn()
	script.source_code = SOURCE % ["int", 2]
	equal(script.reload(true), OK)
	equal(bank.state(), [2, 2, 20, 21])
	bank.earn()
	equal(bank.state(), [3, 3, 20, 21])

	script.source_code = SOURCE % ["float", 3]
	equal(script.reload(true), OK)
	bank.earn()
	equal(bank.state(), [4, 4, 30, 31])
