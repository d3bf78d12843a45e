extends Case
## The script of a resource stays one class in the deep cache modes, so typed fields take its objects.


func run() -> void:
	var item := write("item.tur", '(println "item")\n(defgodot-script Item :extends Resource :exports ((size : int 1)))')
	var bag := write("bag.tur", """(def Item (preload "item.tur"))
(defgodot-script Bag :extends Resource :exports ((first : Item))
  (defn size [] : int first.size))""")
	var path := write("bag.tres", """[gd_resource type="Resource" format=3]
[ext_resource type="Script" path="%s" id="item"]
[ext_resource type="Script" path="%s" id="bag"]
[sub_resource type="Resource" id="one"]
script = ExtResource("item")
size = 7
[resource]
script = ExtResource("bag")
first = SubResource("one")
""" % [item, bag])
	var kept := []
	for mode in [ResourceLoader.CACHE_MODE_IGNORE_DEEP, ResourceLoader.CACHE_MODE_IGNORE_DEEP, ResourceLoader.CACHE_MODE_REPLACE_DEEP]:
		var loaded: Resource = ResourceLoader.load(path, "", mode)
		check(loaded not in kept)
		kept.append(loaded)
		equal(loaded.size(), 7)
		check(loaded.first.get_script() == load(item))
	expect_output(["item"])
