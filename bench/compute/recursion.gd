extends Node


func fib(n: int) -> int:
	return n if n < 2 else fib(n - 1) + fib(n - 2)


func run(n: int) -> int:
	return fib(n)
