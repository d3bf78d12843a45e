extends Case
## Other scripts go on with the last good version of one that is refused, until they need the new one.

const SHOP := """(def TAX %d)
(defgodot-script Shop :extends RefCounted
  (defn ^static price [] : int %d)
  %s)"""
const BUYER := """(def Shop (preload "good_shop.tur"))
(defgodot-script Buyer :extends RefCounted
  (defn pay [] : int (+ (* 10 Shop/TAX) (Shop/price)))
  %s)"""


func run() -> void:
	var shop: Script = load(write("good_shop.tur", SHOP % [1, 1, ""]))
	var buyer: Script = load(write("good_buyer.tur", BUYER % ""))
	var object: Object = buyer.new()
	equal(object.pay(), 11)

	shop.source_code = SHOP % [2, 2, "(defn close [] (mistake))"]
	equal(shop.reload(true), ERR_PARSE_ERROR)
	expect_error("mistake", "good_shop.tur:4")
	equal(buyer.reload(true), OK)
	equal([object.pay(), shop.price()], [11, 1])

	# Each needs a method that is new in the other, so the first to be reloaded is refused.
	var asking := '(defn offer [] : int 7) (defn ask [other : Buyer] : int (other.bid)))\n(def Buyer (preload "good_buyer.tur")'
	shop.source_code = SHOP % [3, 3, asking]
	equal(shop.reload(true), ERR_PARSE_ERROR)
	expect_error("bid", "good_shop.tur:4")
	buyer.source_code = BUYER % "(defn bid [] : int (.offer (Shop/new)))"
	equal(buyer.reload(true), OK)
	check(shop.is_valid())
	equal([object.pay(), shop.new().ask(object)], [33, 7])
