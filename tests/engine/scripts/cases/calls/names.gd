extends Case
## A script's own names win over the library's and the engine's, and `self.name` always reaches the member.


func run() -> void:
	var node: Node2D = adopt(compile("""
(defn lerp [a : int b : int] : cstr "own")
(def PI 3)
(defgodot-script Shadow :extends Node2D
  (defn own [] : Array [(lerp 1 2) PI])
  (defn local [position : int] : Array [position self.position])
  (defn _on_MobTimer_timeout [] : int 1)
  (defn snake_case [] : int 2)
  (defn dashed [] : int (+ (snake-case) (get_child_count)))
  (defn clash [] : Array [(abs -2) (abs (Vector2 -1 2)) (.get-class (load "res://cases/typed/sign.tscn"))]))""").new())
	node.position = Vector2(1, 2)
	equal(node.own(), ["own", 3])
	equal(node.local(5), [5, Vector2(1, 2)])
	equal([node._on_MobTimer_timeout(), node.has_method("_on_mobtimer_timeout")], [1, false])
	equal(node.dashed(), 2)
	equal(node.clash(), [2, Vector2(1, 2), "PackedScene"])
