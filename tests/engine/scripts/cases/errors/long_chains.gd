extends Case
## Dropping a long chain of cells, closures or objects needs no deep stack, even on a pool thread.

const SOURCE := """(defdata Chain (End) (Cell [next : Chain]))
(defgodot-script Link :extends RefCounted :fields ((cells : Chain) (next : Link) (action : Callable))
  (defn add-cells [count : int]
    (for-range [i 0 count] (set! cells (Cell cells))))
  (defn add-links [count : int]
    (for-range [i 0 count] (let [link (Link/new)] (set! link.next next) (set! next link))))
  (defn add-closures [count : int]
    (for-range [i 0 count] (let [inner action] (set! action (fn [] (inner.call) nil))))))"""


func run() -> void:
	var script := compile(SOURCE)
	var start := object_count()
	var holder := [script.new()]
	holder[0].add_cells(3_000_000)
	holder[0].add_links(30_000)
	holder[0].add_closures(30_000)
	equal(object_count(), start + 30_001)
	WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(holder.clear))
	equal(object_count(), start)
