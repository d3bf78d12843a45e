## The first autoload. It starts the clock before the engine loads any of the game's scripts.
extends Node

var clock := preload("res://clock.gd").new()
