extends Case
## A field that is no export is plain data to the engine, and the value itself to another Turmeric script.

const PLAYED := {
	"stats": {"health": 3},
	"mood": {"Angry": 2},
	"route": [9],
	"marks": {Vector2i(1, 1): "Calm"},
	"doors": [{"open?": true}],
	"either": {"health": 3},
}


## One end of a connection in memory.
class Pipe extends MultiplayerPeerExtension:
	var id: int
	var sent: Array[PackedByteArray] = []
	var received: Array[PackedByteArray]

	func _get_unique_id() -> int: return id
	func _is_server() -> bool: return id == 1
	func _get_packet_peer() -> int: return 2 if id == 1 else 1
	func _get_available_packet_count() -> int: return received.size()
	func _get_packet_script() -> PackedByteArray: return received.pop_front()
	func _get_connection_status() -> ConnectionStatus: return CONNECTION_CONNECTED
	func _get_packet_mode() -> TransferMode: return TRANSFER_MODE_RELIABLE
	func _get_packet_channel() -> int: return 0
	func _get_max_packet_size() -> int: return 1 << 16
	func _is_server_relay_supported() -> bool: return false
	func _set_target_peer(_peer: int) -> void: pass
	func _set_transfer_mode(_mode: TransferMode) -> void: pass
	func _set_transfer_channel(_channel: int) -> void: pass
	func _poll() -> void: pass
	func _close() -> void: pass

	func _put_packet_script(packet: PackedByteArray) -> Error:
		sent.append(packet)
		return OK


func run() -> void:
	var pawn: Node = spawn("pawn.tur")
	pawn.play()
	for field: String in PLAYED:
		equal(pawn.get(field), PLAYED[field])
	check(pawn.stats.is_read_only() and pawn.route.is_read_only(), "a write to a field's data would be lost")

	var copies: Array[Node] = [adopt(str_to_var(var_to_str(pawn)))]
	if ClassDB.class_has_integer_constant("Node", "DUPLICATE_INTERNAL_STATE"):
		copies.append(adopt(pawn.duplicate(DUPLICATE_SCRIPTS | ClassDB.class_get_integer_constant("Node", "DUPLICATE_INTERNAL_STATE"))))
	for copy: Node in copies:
		equal(copy.describe(), pawn.describe())
		copy.walk(5)
		equal([pawn.route, copy.route], [[9], [9, 5]])

	pawn.mood = "Calm"
	pawn.route = [1, "two"]
	expect_error("[1]: expected int, found \"two\"", "pawn.tur:10")
	equal([pawn.mood, pawn.route], ["Calm", [9]])

	_stays_shared()
	await _reaches_another_peer()


func _stays_shared() -> void:
	var first: Node = spawn("pawn.tur")
	var second: Node = spawn("pawn.tur")
	second.bag.append(7)
	first.push_onto(second)
	equal([second.route, second.bag, second.front], [[1], [7, 2], {"open?": true}])

	first.share_with(second)
	first.walk(4)
	equal([second.route, second.bag], [[4], [4]])

	var third: Node = spawn("pawn.tur")
	third.route = first.route
	first.walk(5)
	equal(third.route, [4, 5])

	second.tangle()
	equal(first.knots_of(second), 1)
	second.untangle()


func _reaches_another_peer() -> void:
	var pipes: Array[Pipe] = [Pipe.new(), Pipe.new()]
	var pawns: Array[Node] = []
	for index: int in 2:
		pipes[index].id = index + 1
		pipes[index].received = pipes[1 - index].sent
		pawns.append(_synchronised_pawn(pipes[index]))
	pipes[0].peer_connected.emit(2)
	pipes[1].peer_connected.emit(1)
	await frames(5)
	pawns[0].play()
	await frames(5)
	equal(pawns[1].describe(), pawns[0].describe())
	pawns[0].walk(6)
	await frames(5)
	equal([pawns[1].route, pawns[1].bag], [[9, 6], [6]])
	for pawn: Node in pawns:
		var path := pawn.get_parent().get_path()
		pawn.free()
		get_tree().set_multiplayer(null, path)


func _synchronised_pawn(pipe: Pipe) -> Node:
	var branch: Node = adopt(Node.new())
	var api := SceneMultiplayer.new()
	api.multiplayer_peer = pipe
	get_tree().set_multiplayer(api, branch.get_path())
	var config := SceneReplicationConfig.new()
	for field: String in PLAYED.keys() + ["bag"]:
		config.add_property(".:" + field)
		config.property_set_replication_mode(".:" + field, SceneReplicationConfig.REPLICATION_MODE_ON_CHANGE)
	var synchronizer := MultiplayerSynchronizer.new()
	synchronizer.name = "Synchronizer"
	synchronizer.replication_config = config
	var pawn: Node = load(beside("pawn.tur")).new()
	pawn.name = "Pawn"
	pawn.add_child(synchronizer)
	branch.add_child(pawn)
	return pawn
