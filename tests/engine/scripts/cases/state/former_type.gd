extends Case
## What a closure from before a definition's type changed writes to it is reported, not just lost.

const SOURCE := """(defstruct Log [lines : (Vec int) pages : int])
(def ^mut diary (Log [] 0))
(def ^mut steps 0)
(defn turner [] : Callable (fn [] (inc! diary.pages)))
(defn writer [] : Callable (fn [] (vec-push! diary.lines 1)))
(defn walker [] : Callable (fn [] (inc! steps)))
(defn lines [] : int (len diary.lines))"""


func run() -> void:
	var script: Script = load(write("diary.tur", SOURCE))
	var diary: RefCounted = script.new()
	var turn: Callable = diary.turner()
	var write_line: Callable = diary.writer()
	var walk: Callable = diary.walker()
	turn.call()
	script.source_code = SOURCE.replace("pages : int", "pages : float").replace("[] 0)", "[] 0.0)").replace("steps 0", "steps 0.0")
	equal(script.reload(true), OK)

	# Both versions hold the one vector, so nothing is lost here.
	write_line.call()
	diary.writer().call()
	diary.turner().call()
	await frames(2)
	equal(diary.lines(), 2)

	turn.call()
	walk.call()
	await frames(2)
	expect_error("`diary` was changed by a closure or task", "diary.tur:2")
	expect_error("`steps` was changed by a closure or task", "diary.tur:3")

	script.source_code = SOURCE
	equal(script.reload(true), OK)
	walk.call()
	diary.walker().call()
	await frames(2)
	expect_error("`diary` starts afresh")
