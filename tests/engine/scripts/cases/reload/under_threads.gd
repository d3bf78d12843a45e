extends Case
## Five threads run a script through 100 reloads, each of which adds a field.
## Needs threads.

const SOURCE := """(defgodot-script A :extends RefCounted :fields (%s)
  (defn version [] : int
    (let [^mut sum 0]
      (for-range [i 0 1000] (inc! sum (mod (+ i field0) 3)))
      (+ sum -999 %d))))"""

var stop := false


func run() -> void:
	var fields := "(field0 : int)"
	var script := compile(SOURCE % [fields, 0])
	var threads := []
	for index in 5:
		threads.append(Thread.new())
		threads[index].start(watch.bind(script.new()))
	for version in range(1, 101):
		fields += ' (field%d : cstr "x")' % version
		script.source_code = SOURCE % [fields, version]
		equal(script.reload(true), OK)
	stop = true
	for thread in threads:
		equal(thread.wait_to_finish(), 100)


func watch(object: Object) -> int:
	while not stop:
		object.version()
		OS.delay_usec(200)
	return object.version()
