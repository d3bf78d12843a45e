extends Case
## Collections that place entries by their keys find them after an edit of the key's type.

const SOURCE := """(defstruct Cell [%s])
(derive Cell Eq Hash Ord)
(def grid : (MutableMap Cell int) (mutmap-new))
(def seen : (MutableSet Cell) (mutset-new))
(def ^mut frozen : (Map Cell int) #map{})
(def queue : (PriorityQueue Cell int) (pqueue-new))
(defn cell [n : int] (Cell :x n :y (- 50 n)))
(defgodot-script Board :extends RefCounted
  (defn fill []
    (for-range [n 0 20]
      (set! (at grid (cell n)) n)
      (mutset-add! seen (cell n))
      (set! frozen (map-assoc frozen (cell n) n))
      (pqueue-push! queue (cell n) n)))
  (defn found [] : int
    (count-if (range 20)
      (fn [n : int] (and (= (get-or grid (cell n) -1) n) (contains? seen (cell n)) (= (get-or frozen (cell n) -1) n)))))
  (defn next [] : int (pqueue-pop! queue)))"""


func run() -> void:
	var script := compile(SOURCE % "x : int y : int")
	var board: RefCounted = script.new()
	board.fill()
	equal([board.found(), board.next()], [20, 0])
	script.source_code = SOURCE % "y : int x : int"
	equal(script.reload(true), OK)
	equal([board.found(), board.next(), board.next()], [20, 19, 18])
