extends Node2D

const Target := preload("parts/target.gd")

var targets: Array[Target] = []
var dealt := 0
var lowest := 100
var bounty := 0


func _ready() -> void:
	for i in 8:
		var target := Target.new()
		add_child(target)
		target.damaged.connect(on_damaged)
		target.damaged.connect(func(_amount: int, left: int) -> void: lowest = mini(lowest, left))
		target.died.connect(on_died.bind(i))
		targets.append(target)


func on_damaged(amount: int, _left: int) -> void:
	dealt += amount


func on_died(reward: int) -> void:
	bounty += reward


func run(n: int) -> int:
	for i in n:
		targets[i % 8].take_damage(i % 23)
	return dealt + lowest + bounty
