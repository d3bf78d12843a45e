extends Case
## A shared value is the same value when it reaches Turmeric again, by whatever way it went.

const WAYS := """(defgodot-script Carter :extends Node :signals ((carried (items : (Vec int))) (hauled (tokens : (Vec RefCounted))))
  (defn go [other : Variant relay : Callable] : int
    (let [items [0] restock (Callable other "restock") box (Dictionary) held : Variant items]
      (other.restock items)
      (.call (cast other Object) "restock" items)
      (.callv (cast other Object) "restock" [items])
      (other.restock-all items items)
      (restock.call items)
      (.call (restock.bind items))
      (relay.call items)
      (other.restock held)
      (carried.connect restock)
      (carried.emit items)
      (carried.connect relay)
      (carried.emit items)
      (set! (at box "items") (reference items))
      (other.restock (at box "items"))
      (other.call-deferred "restock" items)
      (await (.process-frame (get-tree)))
      (await (.process-frame (get-tree)))
      (len items)))
  (defn reach [other : Variant]
    (vec-push! (:: (other.lend-stock) (Vec int)) 3)
    (vec-push! (:: other.stock (Vec int)) 4)
    (let [stock (other.lend-stock)] (vec-push! (cast stock (Vec int)) 5))
    (vec-push! (:: (await (other.lend-later)) (Vec int)) 6))
  ;; Data that was made of the vector would hold the token until the frame ends.
  (defn keep [tokens : (Vec RefCounted)] : (Vec RefCounted) tokens)
  (defn haul [other : Variant] : Array
    (let [token (RefCounted/new) tokens [token] handler (Callable other "keep")
          holders (fn [] (token.get-reference-count)) before (holders)]
      (hauled.connect handler)
      (hauled.connect (fn [given] (len given)))
      (other.keep tokens)
      (hauled.emit tokens)
      (len (:: (handler.call tokens) (Vec RefCounted)))
      (len (:: (other.keep tokens) (Vec RefCounted)))
      (let [passed (holders) copy : Variant tokens]
        [(- passed before) (- (holders) before)]))))"""


func run() -> void:
	var orchard: Node = spawn("orchard.tur")
	var carters := compile(WAYS)
	var relay := func(items: Array) -> void: orchard.restock(items)
	equal(await adopt(carters.new()).go(orchard, relay), 15)
	await adopt(carters.new()).reach(orchard)
	equal(orchard.lend_stock(), [1, 2, 3, 4, 5, 6])

	var kept: Array = orchard.lend_stock()
	await frames(3)
	orchard.restock(kept)
	orchard.restock(kept.duplicate())
	equal([kept.size(), orchard.stock_count()], [6, 7])

	orchard.grow(orchard.lend_rows()[1])
	orchard.plant(orchard.lend_rows())
	var own := [{"height": 8}]
	orchard.plant(own)
	equal([orchard.heights(), own], ["[3 5 1]", [{"height": 8}, {"height": 1}]])

	equal(adopt(carters.new()).haul(adopt(carters.new())), [0, 1])
