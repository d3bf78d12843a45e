extends Node


class Fork:
	var left: Fork
	var right: Fork


func grow(depth: int) -> Fork:
	if depth == 0:
		return null
	var fork := Fork.new()
	fork.left = grow(depth - 1)
	fork.right = grow(depth - 1)
	return fork


func forks(tree: Fork) -> int:
	return 0 if tree == null else 1 + forks(tree.left) + forks(tree.right)


func run(n: int) -> int:
	var total := 0
	for i in n:
		total += forks(grow(12))
	return total
