extends Case
## A new `source_code` reaches other scripts only when its own script is reloaded.

const RULES := "(def LIMIT %d) (defn bonus [] : int %d)"
const USER := """(import waiting_rules :as rules)
(defgodot-script User (defn total [] : int (+ (* 10 rules/LIMIT) (rules/bonus))))"""


func run() -> void:
	var rules: Script = load(write("waiting_rules.tur", RULES % [1, 1]))
	var user: Script = load(write("waiting_user.tur", USER))
	var object: Object = user.new()
	rules.source_code = RULES % [2, 2]
	equal(user.reload(true), OK)
	equal(object.total(), 11)
	equal(rules.reload(true), OK)
	equal(object.total(), 22)
