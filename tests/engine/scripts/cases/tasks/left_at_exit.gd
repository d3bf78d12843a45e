extends Case
## What scripts still hold when the game ends is freed, or the run would report a leak.


func run() -> void:
	var keeper: Node = compile("""(defgodot-script Keeper :extends Node :fields ((all : (Array Keeper)))
  (def ^mut shared (Resource/new))
  (def ^mut action (fn [] : int (shared.get-reference-count)))
  (defn _ready []
    (all.append self)
    (let [held (Resource/new)]
      (await (-> (get-tree) (.create-timer 1000.0) .timeout))
      (println (str held)))))""").new()
	get_tree().root.add_child.call_deferred(keeper)
	await frames(2)
	equal(keeper.all, [keeper])
