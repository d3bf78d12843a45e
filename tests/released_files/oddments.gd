extends RefCounted
## The values of `oddments.tur`. The first release stored a sum's only variant as a struct.


static func values(blank: Variant) -> Dictionary:
	return {
		"blanks": [blank],
		"hollows": [{}],
		"lists": {"bytes": [255], "gaps": [null, 5], "rows": {"first": [6]}},
		"eithers": [1, "int"],
		"twice": "Some",
	}
