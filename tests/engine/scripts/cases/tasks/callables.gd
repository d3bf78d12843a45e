extends Case
## A Callable depends on the object that it uses as `self`, and is equal to others of its method.

signal ping
signal pong

const SOURCE := """(defn own-name [] : cstr (get-name))
(defn relay [source : Signal action : (fn [] nil)] (source.connect action))
(defn rest [source : Signal] (await source) nil)
(defstruct Note [text : cstr])
(defn plain [] nil)
(defgodot-script Maker :extends Node :fields ((hits : int)) :signals ((noted (note : Note)) rang)
  (defn arrange [ping : Signal pong : Signal heard : Array]
    (ping.connect (fn [] (heard.append "free")))
    (relay ping (fn [] (heard.append "relayed")))
    (ping.connect (fn [] (await pong) (heard.append "waited")))
    (ping.connect (fn [] (rest pong) (heard.append "rested")))
    (ping.connect (fn [] (pong.connect (fn [] (heard.append "nested")))))
    (ping.connect (fn [] (heard.append hits)))
    (ping.connect (fn [] (heard.append (own-name))))
    (relay ping (fn [] (heard.append (get-name)))))
  (defn hit [] : int (inc! hits) hits)
  (defn ^private quiet [] nil)
  (defn read [note : Note] nil)
  (defn listen [action : (fn [] nil)] (rang.connect action))
  (defn hears? [action : (fn [] nil)] : bool (rang.is-connected action))
  (defn reads? [action : (fn [Note] nil)] : bool (noted.is-connected action))
  (defn found [other : Maker] : Array
    (listen hit) (listen quiet) (listen plain) (listen other.hit) (listen queue-free) (noted.connect read)
    [(hears? hit) (rang.is-connected hit) (hears? quiet) (rang.is-connected quiet) (hears? plain)
     (rang.is-connected plain) (hears? other.hit) (hears? queue-free) (reads? read) (not (hears? other.quiet))])
  (defn wound [by : int] nil)
  (defn unbind [] : bool (rang.connect (wound.bind 2)) (rang.disconnect wound) (rang.has-connections))
  (defn stay [] (Input/joy-connection-changed.connect (fn [device connected] nil))))"""


func run() -> void:
	var script := compile(SOURCE)
	var maker: Node = script.new()
	var heard := []
	maker.arrange(ping, pong, heard)
	maker.stay()
	equal(ping.get_connections().size(), 8)
	maker.free()
	ping.emit()
	pong.emit()
	equal(heard, ["free", "relayed", "waited", "rested", "nested"])
	equal(ping.get_connections().size(), 5)

	maker = adopt(script.new())
	var other: Node = adopt(script.new())
	equal(maker.unbind(), false)
	var found: Array = maker.found(other)
	equal(found, found.map(func(_answer): return true))
	check(maker.rang.is_connected(maker.hit) and maker.rang.is_connected(other.hit))
	other.free()
	equal(maker.rang.get_connections().size(), 4)
