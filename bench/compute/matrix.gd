extends Node


func matrix(n: int, scale: float) -> Array[PackedFloat64Array]:
	var rows: Array[PackedFloat64Array] = []
	for i in n:
		var row := PackedFloat64Array()
		for j in n:
			row.append(scale * (i - 2 * j))
		rows.append(row)
	return rows


func run(n: int) -> float:
	var a := matrix(n, 0.5)
	var b := matrix(n, 0.25)
	var product := matrix(n, 0.0)
	for i in n:
		for j in n:
			var sum := 0.0
			for k in n:
				sum += a[i][k] * b[k][j]
			product[i][j] = sum
	return product[n - 1][n - 1]
