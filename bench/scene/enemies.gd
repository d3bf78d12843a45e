extends Node2D

const Enemy := preload("parts/enemy.gd")
const ENEMY := preload("parts/enemy_gd.tscn")

var cells: Dictionary[Vector2i, Array] = {}
var enemies: Array[Enemy] = []
var player := Node2D.new()
var clock := 0.0
var damage_taken := 0
var kills := 0


func populate(count: int) -> void:
	add_child(player)
	for i in count:
		var enemy: Enemy = ENEMY.instantiate()
		enemy.position = Vector2.from_angle(i * 2.4) * sqrt(i + 1.0) * 14.0
		enemy.player = player
		enemy.cells = cells
		enemy.struck.connect(on_struck)
		enemy.died.connect(on_died)
		add_child(enemy)
		enemies.append(enemy)


func _process(delta: float) -> void:
	clock += delta
	player.position = Vector2(cos(clock), sin(clock)) * 60.0
	cells.clear()
	for enemy in enemies:
		var cell := enemy.cell()
		if not cells.has(cell):
			cells[cell] = []
		cells[cell].append(enemy)
		if enemy.position.distance_to(player.position) < 120.0:
			enemy.take_damage(1)


func on_struck(damage: int) -> void:
	damage_taken += damage


func on_died() -> void:
	kills += 1


func checksum() -> int:
	var total := damage_taken * 1000 + kills
	for enemy in enemies:
		total += int(enemy.position.length())
	return total
