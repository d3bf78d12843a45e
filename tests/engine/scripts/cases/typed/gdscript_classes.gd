extends Case
## Typed GDScript can use a script whose members have GDScript's classes as types.


func run() -> void:
	var office := MembersOffice.new()
	var hired: MembersClerk = office.hire(MembersClerk.new())
	var clerk: MembersClerk = office.clerk
	check(hired == clerk)
	equal(office.shift(), MembersClerk.Shift.NIGHT)
	office.miscount([1])
	expect_error("should be a typed array such as `(Array int)`, but is one of other elements", "office.tur:10")
