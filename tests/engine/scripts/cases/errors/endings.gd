extends Case
## A script may use the engine while its object is deleted or takes another script, and a task that
## is still waiting when the game ends does no harm.


func run() -> void:
	for ending: String in ["(node.free)", '(self.call "discard" node)']:
		var node := Node.new()
		hold_briefly(node, ending)
		check(not is_instance_valid(node), ending)

	var larva: Node = adopt(compile("""(defgodot-script Larva :extends Node :fields ((age : int))
  (defn moult [next : Script]
    (set-script next)
    (set! name "Moth")
    (add-to-group (if (is-instance-valid self) "alive" "freed"))
    (print age)))""").new())
	larva.moult(compile("(defgodot-script Moth :extends Node)"))
	equal([larva.name, larva.get_groups()], [&"Moth", [&"alive"]])
	expect_error("no longer runs this script", ".tur:6")

	compile("""(defn ^static linger []
  (defer (set! Engine/time-scale 1.0))
  (await Input/joy-connection-changed))""").call("linger")


func hold_briefly(node: Node, ending: String) -> void:
	compile("""(defgodot-script Holder :extends RefCounted :fields ((node : Node))
  (defn discard [owned : Node] (owned.free))
  (defn _notification [what] (when (= what NOTIFICATION_PREDELETE) %s nil)))""" % ending).new().node = node
