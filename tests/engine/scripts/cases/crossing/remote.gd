extends Case
## The arguments of a remote call go as plain data, and arrive as their parameters' types.
## Needs ENet.

const SOURCE := """(defstruct Parcel [weight : float notes : Dictionary]) (defdata Leg (Home) (Road int))
(defstruct Livery [colors : Gradient])
(defstruct Van ^heap [load : (Vec Parcel) legs : (MutableMap Vector2i Leg) spare : (Option (Option int))])
(defgodot-script Depot :extends Node :rpc ((arrive :any-peer :reliable) (paint :any-peer))
  :fields ((seen : Array))
  (defn van [] : Van
    (let [van (Van [(Parcel 1.5 #map{"$fee" 2})] (mutmap-new) (Some (None)))]
      (set! (at van.legs (Vector2i 1 2)) (Road 7))
      van))
  (defn arrive [van : Van leg : (Option Leg) vans : (Array Van) stop : (Leg | cstr)]
    (.append seen [(to-json van) (inspect leg) (len vans) (type-of stop)]))
  (defn paint [row : (Vec Livery) named : (Map cstr (Vec Livery))]
    (.append seen [(.colors (at row 0)) (.colors (at (at named "a") 0))]))
  (defn send-literals [other : Variant colors : Gradient]
    (let [livery (Livery colors) typed : (Array Livery) [livery]]
      (rpc "paint" [livery] #map{"a" [livery]})
      (rpc-id 1 "paint" typed #map{"a" (vec-of livery)})
      (other.rpc "paint" [livery] #map{"a" typed})
      (.rpc (Callable self "paint") [livery] #map{"a" [livery]})))
  (defn sent [] : cstr (to-json (van)))
  (defn send [other : Variant]
    (let [vans : (Array Van) [(van) (van)]]
      (rpc "arrive" (van) (Some (Road 1)) vans (Road 2))
      (arrive.rpc-id 1 (van) (Some (Home)) vans (Home))
      (other.rpc "arrive" (van) (:: (None) (Option Leg)) vans "Home"))))"""


func run() -> void:
	var script := compile(SOURCE)
	var listener := ENetMultiplayerPeer.new()
	listener.set_bind_ip("127.0.0.1")
	equal(listener.create_server(0), OK)
	var caller := ENetMultiplayerPeer.new()
	equal(caller.create_client("127.0.0.1", listener.host.get_local_port()), OK)
	var server := _depot(script, listener)
	var client := _depot(script, caller)
	await client.multiplayer.connected_to_server
	await frames()

	client.send(client)
	while server.seen.size() < 3:
		await frames()
	var van: String = client.sent()
	equal(server.seen, [[van, "(Some (Road 1))", 2, "Leg"], [van, "(Some (Home))", 2, "Leg"], [van, "(None)", 2, "cstr"]])

	var dusk: Gradient = load(beside("dusk.tres"))
	client.send_literals(client, dusk)
	while server.seen.size() < 7:
		await frames()
	equal(server.seen.slice(3), [[dusk, dusk], [dusk, dusk], [dusk, dusk], [dusk, dusk]])

	client.rpc("paint", [{"colors": dusk}], {})
	client.send(client)
	while server.seen.size() < 10:
		await frames()
	expect_error("[0].colors: expected Gradient, found only an object's id")

	# A release template reports an error of its own if a peer ends while it still knows a node.
	for depot: Node in [client, server]:
		var branch := depot.get_parent()
		depot.free()
		branch.multiplayer.multiplayer_peer.close()
		get_tree().set_multiplayer(null, branch.get_path())


## A depot in a branch of the tree that has its own peer.
func _depot(script: Script, peer: MultiplayerPeer) -> Node:
	var branch: Node = adopt(Node.new())
	var api := SceneMultiplayer.new()
	get_tree().set_multiplayer(api, branch.get_path())
	api.multiplayer_peer = peer
	var depot: Node = script.new()
	depot.name = "Depot"
	branch.add_child(depot)
	return depot
