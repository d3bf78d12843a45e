extends Case
## What the compiler says of a `defformat` that is wrong.

const TYPES := "(defstruct Log [days : int]) (defstruct Old [weeks : int]) (defn up [old : Old] (Log old.weeks))\n"


func run() -> void:
	_refuse(":extension \"log\"", "needs a `:type`")
	_refuse(":type Log", "needs an `:extension`")
	_refuse(":type Log :extension \"tres\"", "already mean something else")
	_refuse(":type Log :extension \"a.b\"", "expected a file extension")
	_refuse(":type Log :extension \"log\" :verison 2", "did you mean `:version`")
	_refuse(":type Lgo :extension \"log\"", "Lgo")
	_refuse(":type Log :extension \"log\" :version 0", "from 1 to")
	_refuse(":type Log :extension \"log\" :version 3 :from [(1 up)]", "nothing upgrades files of version 2")
	_refuse(":type Log :extension \"log\" :from [(1 up)]", "write `:version 2`")
	_refuse(":type Log :extension \"log\" :version 2 :from [(1 up) (1 up)]", "given twice")
	_refuse(":type Log :extension \"log\" :version 2 :from [1 up]", "expected a version and the function")
	_refuse(":type Log :extension \"log\" :version 2 :from [(1 pu)]", "pu")
	_refuse(":type Log :extension \"log\" :version 2 :from [(1 (fn [old : Old] old))]", "must give a `Log`")
	_refuse(":type Log :extension \"log\" :version 2 :from [(1 (fn [] (Log 1)))]", "a function of one parameter")
	_refuse(":type Log :extension \"log\" :version 2 :from [(1 (fn [old : Node] (Log 1)))]", "Node")
	refuse("(defstruct Log [then : (fn [] int)])\n(defformat LogFile :type Log :extension \"log\")", "function", 2)
	refuse(TYPES + "(defformat Log :type Log :extension \"log\")", "(defformat LogFile :type Log", 2)
	var whole := "(defformat LogFile :type Log :extension \"log\")"
	refuse(TYPES + whole + "\n(defgodot-script Diary :extends Node)", "a file of its own", 2)
	refuse(TYPES + whole + "\n(defn save [] nil)", "`LogFile/save` is already", 3)
	refuse(TYPES + whole + "\n" + whole, "only one `defformat`", 3)


func _refuse(options: String, cause: String) -> void:
	refuse(TYPES + "(defformat LogFile %s)" % options, cause, 2)
