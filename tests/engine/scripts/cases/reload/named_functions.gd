extends Case
## A plain function's Callable runs the newest code, and belongs to an object if it is that
## object's script's or uses `self`.

signal ping(heard: Array)
signal pong

const MODULE := '(defmodule chime (export ring) (defn ring [heard : Array] (heard.append "ring %d")))'
const SOURCE := """(import chime :refer [ring])
(defn ^static knock [heard : Array] (heard.append "knock %d"))
(defn ^private tap [heard : Array] (heard.append "tap %d"))
(defn introduce [heard : Array] (heard.append (str (get-name) " %d")))
(defn relay [source : Signal action : (fn [Array] nil)] (source.connect action))
(defgodot-script Door :extends Node
  (defn join [it : Signal] (it.connect knock) (relay it tap) (it.connect ring) (it.connect introduce))
  (defn leave [it : Signal] (it.disconnect knock) (it.disconnect ring))
  (defn linger [it : Signal until : Signal]
    (let [first (fn [heard : Array] (await until) (heard.append "waited")) second first]
      (it.connect second))))"""
const BARE := """(defn introduce [heard : Array] (heard.append (str (.get-name self))))
(defn join [it : Signal] (it.connect introduce))"""


class Twin:
	static func knock(_heard: Array) -> void: pass
	func join(it: Signal) -> void: it.connect(Twin.knock)
	func leave(it: Signal) -> void: it.disconnect(Twin.knock)


func run() -> void:
	Twin.new().join(ping)
	equal(ping.get_connections().size(), 1)
	Twin.new().leave(ping)
	equal(ping.get_connections().size(), 0)

	var script: Script = load(write_version(1))
	var door: Node = script.new()
	door.name = "front"
	door.join(ping)
	ResourceLoader.load(write_version(2), "", ResourceLoader.CACHE_MODE_REPLACE)
	equal(emitted(), ["knock 2", "tap 2", "ring 2", "front 2"])
	door.linger(ping, pong)
	door.free()
	equal(emitted(), ["knock 2", "ring 2", "waited"])
	adopt(script.new()).leave(ping)
	equal(emitted(), ["waited"])

	var bare := compile(BARE)
	for title: String in ["left", "right"]:
		var node: Node = adopt(Node.new())
		node.name = title
		node.set_script(bare)
		node.join(ping)
	equal(emitted(), ["left", "right", "waited"])


func write_version(version: int) -> String:
	write("chime.tur", MODULE % version)
	return write("door.tur", SOURCE % [version, version, version])


func emitted() -> Array:
	var heard := []
	ping.emit(heard)
	pong.emit()
	return heard
