extends Node2D

var deck: Array[int] = []
var dice := 1


func roll(sides: int) -> int:
	dice = (dice * 75 + 74) % 65537
	return dice % sides


func shuffle_deck() -> void:
	deck.clear()
	for card in 52:
		deck.append(card)
	for i in deck.size():
		var other := roll(i + 1)
		var held := deck[i]
		deck[i] = deck[other]
		deck[other] = held


func play_hand() -> int:
	var hand: Array[int] = []
	for i in 5:
		hand.append(deck.pop_back())
	var points := 10 if hand.has(0) else 0
	for card in hand:
		points += mini(card % 13 + 1, 10)
	return points


func run(n: int) -> int:
	var total := 0
	for i in n:
		shuffle_deck()
		while deck.size() >= 20:
			total += play_hand()
	return total
