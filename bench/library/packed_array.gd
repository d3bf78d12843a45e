extends Node


func run(n: int) -> float:
	var samples := PackedFloat32Array()
	samples.resize(10000)
	var total := 0.0
	for round_number in n:
		for i in samples.size():
			samples[i] = 0.5 * (i + round_number)
		for sample in samples:
			total += sample
	return total
