class_name MembersClerk
extends RefCounted

enum Shift { DAY, NIGHT }

const BONUS := 2
var till := 10


static func doubled(n: int) -> int:
	return n * 2


func count(coins: Array[int]) -> int:
	return coins.size()
