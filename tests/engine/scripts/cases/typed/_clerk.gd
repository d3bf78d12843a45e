class_name MembersClerk
extends RefCounted

const BONUS := 2
var till := 10


static func doubled(n: int) -> int:
	return n * 2
