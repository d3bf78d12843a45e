extends "samples.gd"
## With no argument, serves on a free port of this computer. With a port, sends it every value.

var arrivals := 0


func _initialize() -> void:
	await process_frame
	var peer := ENetMultiplayerPeer.new()
	if OS.get_cmdline_user_args().is_empty():
		await serve(peer)
	else:
		await send(peer, OS.get_cmdline_user_args()[0].to_int())
	quit(failures)


func serve(peer: ENetMultiplayerPeer) -> void:
	peer.set_bind_ip("127.0.0.1")
	peer.create_server(0)
	get_multiplayer().multiplayer_peer = peer
	for carrier: Node in carriers:
		carrier.arrived.connect(func(index: int, leaves: Array) -> void:
			compare("RPC", carrier, index, leaves)
			arrivals += 1)
	print("port %d is open" % peer.host.get_local_port())
	var count: int = carriers.reduce(func(sum: int, carrier: Node) -> int: return sum + carrier.count(), 0)
	while arrivals < count:
		await process_frame
	print("%d values arrived" % arrivals)
	peer.close()


func send(peer: ENetMultiplayerPeer, port: int) -> void:
	peer.create_client("127.0.0.1", port)
	get_multiplayer().multiplayer_peer = peer
	await get_multiplayer().connected_to_server
	for carrier: Node in carriers:
		for index: int in carrier.count():
			carrier.send(index)
	await get_multiplayer().server_disconnected
