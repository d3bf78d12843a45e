extends Case
## A converted container that something else keeps cannot be written to in silence.

const SOURCE := """(defgodot-script Porter :extends Node :fields ((kept : (Array int)) (shelf : Array))
  :signals ((sent (xs : (Array int))))
  (defn grow [xs : (Array int)] (xs.append 2))
  (defn grow-kept [] (kept.append 3))
  (defn pack [xs : PackedInt32Array] : PackedInt32Array xs)
  (defn pack-later [xs : PackedInt32Array action : Callable] (action.call-deferred xs))
  (defn later [xs : (Array int)] (call-deferred "grow" xs))
  (defn bound [xs : (Array int)] (.call (grow.bind xs)))
  (defn threaded [xs : (Array int)] (let [it (Thread/new)] (it.start (grow.bind xs)) (it.wait-to-finish) nil))
  (defn queued [xs : (Array int)] (sent.connect grow (bit-or CONNECT_DEFERRED CONNECT_ONE_SHOT)) (sent.emit xs))
  (defn appended [xs : (Array int)] (shelf.append xs) (grow (shelf.pop-back)))
  (defn listed [xs : (Array int)] (callv "grow" [xs]))
  (defn noted [xs : (Array int)] (set-meta "xs" xs) (grow (get-meta "xs")))
  (defn at-once [xs : (Array int)] (sent.connect grow CONNECT_ONE_SHOT) (sent.emit xs) (grow xs))
  (defn shelve [xs : (Array int)] (set! kept xs) (shelf.append xs))
  (defn put-back [data : Dictionary] (set! kept (at data "xs")) (set! (at data "xs") kept) (grow kept))
  (defn loosely [xs : (Array int)] : Array (grow xs) xs)
  (defn strictly [xs : (Array int)] : (Array int) xs)
  (defn halve [xs : (Array float)] (set! (at xs 0) 0.5))
  (defn add-half [xs : (Array float)] (xs.append 0.5))
  (defn fill-half [xs : (Array float)] (xs.fill 0.5)))"""


func run() -> void:
	var porter: Node = adopt(compile(SOURCE).new())
	for method: String in ["later", "bound", "threaded", "queued", "appended", "listed", "noted"]:
		if method == "threaded" and not OS.has_feature("threads"):
			continue
		var numbers := [1]
		porter.call(method, numbers)
		await frames(2)
		expect_error("read-only", ".tur:3")
		engine_log.take_errors()
		equal([method, numbers], [method, [1]])

	var bare := [1]
	porter.at_once(bare)
	equal(bare, [1, 2, 2])
	porter.shelve(bare)
	porter.grow_kept()
	expect_error("keeps it", ".tur:4")
	equal(porter.shelf.pop_back(), [1, 2, 2])
	porter.grow_kept()
	equal(bare, [1, 2, 2, 3])
	var data := {"xs": [1]}
	porter.put_back(data)
	equal([data.xs, data.xs.is_read_only()], [[1, 2], false])

	check(is_same(porter.loosely(bare), bare), "the original comes back")
	check(porter.strictly(bare).is_read_only())

	var whole: Array[int] = [1, 2]
	for method: String in ["halve", "add_half", "fill_half"]:
		porter.call(method, whole)
		expect_error("cannot hold what was written")
		equal(Array(whole), [1, 2])

	bare = [1]
	equal(porter.pack(bare), PackedInt32Array([1]))
	await frames(2)
	equal(engine_log.take_errors().size(), 0)
	change(porter.pack(bare))
	await frames(2)
	expect_error("was lost", ".tur:5")
	porter.pack_later(bare, change)
	await frames(3)
	expect_error("was lost", ".tur:6")


func change(numbers: PackedInt32Array) -> void:
	numbers.append(2)
