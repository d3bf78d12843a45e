extends Case
## An unknown name in an initialiser is the only error.


func run() -> void:
	refuse("(def ^mut pace brisk)\n(defgodot-script Walker)", "unknown name `brisk`", 1)
	refuse("(defgodot-script Walker :fields ((top-speed 3)\n(pace top-sped)))", "unknown name `top-sped`", 2)
