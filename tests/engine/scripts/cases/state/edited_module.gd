extends Case
## A module that is not loaded as a script is edited: all its users follow, and share its state.

const STOCK := """(defmodule stock (export sell)
  (def ^mut sold 0)
  (defn sell [] : int (inc! sold) (+ %d sold)))"""
const SHOP := "(import stock) (defgodot-script Shop :extends RefCounted (defn sell [] : int (stock/sell)))"


func run() -> void:
	var stock := write("stock.tur", STOCK % 100)
	var first: RefCounted = load(write("first.tur", SHOP)).new()
	equal(first.sell(), 101)

	write("stock.tur", STOCK % 200)
	var second: RefCounted = load(write("second.tur", SHOP)).new()
	equal([first.sell(), second.sell()], [202, 203])

	write("stock.tur", STOCK % 300)
	ResourceLoader.load(stock, "", ResourceLoader.CACHE_MODE_REPLACE)
	equal([first.sell(), second.sell()], [304, 305])
