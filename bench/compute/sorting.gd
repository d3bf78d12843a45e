extends Node


func quicksort(items: PackedInt64Array, low: int, high: int) -> void:
	if low < high:
		var pivot := items[high]
		var split := low
		for i in range(low, high + 1):
			var item := items[i]
			if item <= pivot:
				items[i] = items[split]
				items[split] = item
				split += 1
		quicksort(items, low, split - 2)
		quicksort(items, split, high)


func run(n: int) -> int:
	var items := PackedInt64Array()
	var state := 1
	for i in n:
		state = state * 48271 % 2147483647
		items.append(state)
	quicksort(items, 0, n - 1)
	var checksum := 0
	for item in items:
		checksum = (checksum * 31 + item) % 1000003
	return checksum
