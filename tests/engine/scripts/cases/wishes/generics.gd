extends Case
## One pool serves nodes and vectors, and refuses an element of another type.

const SOURCE := """(defstruct Pool [A] [spare : (Vec A) make : (fn [] A)])
(defn ^private borrow-from [A] [pool : (Pool A)] : A
  (if (= (len pool.spare) 0) ((.make pool)) (vec-pop! pool.spare)))
(defn ^private give-back [A] [pool : (Pool A) item : A] (vec-push! pool.spare item))
(defn cycle [] : Array
  (let [curves : (Pool Curve) (Pool [] (fn [] (Curve/new)))
        points : (Pool Vector2) (Pool [] (fn [] Vector2/ONE))
        curve (borrow-from curves)]
    (give-back curves curve)
    (give-back points %s)
    [(= (borrow-from curves) curve) (= (borrow-from curves) curve) (borrow-from points) (borrow-from points)]))"""


func run() -> void:
	equal(compile(SOURCE % "Vector2/UP").new().cycle(), [true, false, Vector2.UP, Vector2.ONE])
	refuse(SOURCE % "curve", "Vector2", 10)
