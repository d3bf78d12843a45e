extends Case


func run() -> void:
	var hero: Object = compile("""
(defgodot-script Hero :extends RefCounted :signals ((changed (now : int)))
  :fields ((lives : int 3 :set set-lives) (speed : float 1.5) (pal : Node2D))
  (defn _init [] (connect "changed" (fn [now : int] (println (str "lives " now)))))
  (defn set-lives [n : int]
    (set! lives (max n 0))
    (emit-signal "changed" lives)))
""").new()
	hero.lives = -5
	equal(hero.lives, 0)
	expect_output(["lives 0"])
	hero.speed = 2
	equal(hero.speed, 2.0)
	hero.set("speed", "fast")
	equal(hero.speed, 2.0)
	hero.set("pal", self)
	equal(hero.pal, null)
