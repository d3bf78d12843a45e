//! Scripts that must not compile, and what is said of them. `UPDATE_EXPECT=1` rewrites the record.

use turmeric_engine_api::Sharing;

use crate::Game;

/// What each of `BODIES` is compiled in, on a line of its own.
const HEADER: &str = "(defstruct Loot [weight : int]) (def LIMIT 3) \
    (defgodot-script Hero :extends CharacterBody2D :fields ((lives : int) (bag : (Array int))) \
    :signals ((hit (damage : int))) (defn rest [] : int (await hit)) (defn on-name [name : cstr])\n";

const BODIES: &[&str] = &[
    "(defn f [] (move-and-slid))",
    "(defn f [] (set! velocty Vector2/ZERO))",
    "(defn f [] velocity.z)",
    "(defn f [] (.normalised velocity))",
    "(defn f [] (Input/get-axes \"l\" \"r\"))",
    "(defn f [] Vector2/ZER0)",
    "(defn f [] (Node/get-name))",
    "(defn f [sprite : Sprit2D])",
    "(defn f [] (Sprite2D))",
    "(defn f [] (CanvasItem/new))",
    "(defn f [] (rotate))",
    "(defn f [] Vector2.ZERO)",
    "(defn f [items : (Vec int)] (JSON/stringify #map{\"bag\" [items]}))",
    "(defn f [] (let [task (rest)] (await task)))",
    "(defn f [] (rotate \"left\"))",
    "(defn f [] (Vector2 1 2 3))",
    "(defn f [] (+ velocity (Vector2i 1 2)))",
    "(defn f [] (add-child (Image/new)))",
    "(defn f [body : Node2D] (.take-hit body 1))",
    "(defn f [] (set! (.x (get-global-mouse-position)) 1))",
    "(defn f [v : Vector2] (set! v.x 1))",
    "(defn f [] (when self.is-on-floor (hide)))",
    "(defn f [] (.append bag \"rope\"))",
    "(defn f [points : (Vec Vector2)] (draw-polyline points Color/RED))",
    "(defn f [] (set-meta \"sort\" (pair 1 (fn [] 2))))",
    "(defn f [rows : (Array (Vec int))] : Array rows)",
    "(defn f [] (rpc \"f\" (pair 1 self)))",
    "(defn f [entries : Dictionary] : Loot entries)",
    "(defn f [] : Dictionary (pair 1 2))",
    "(defn f [] (emit-signal \"hurt\" 1))",
    "(defn f [] (emit-signal \"hit\"))",
    "(defn f [] (hit.emit \"hard\"))",
    "(defn f [] (hit.connect on-name))",
    "(defn f [] (hit.connect (fn [] nil)))",
    "(defn f [t : TimerHandle] (timer/on-timeout t (fn [extra : int] nil)))",
    "(defn f [] : int (rest))",
    "(defn f [] (await (get-tree)))",
    "(defn f [] (on-name))",
    "(defn f [] (super))",
    "(defn f [] (let [^mut best nil] (set! best self)))",
    "(defn f [] (preload \"nowhere.png\"))",
    "(defn f [] (godot-prop-get \"live\"))",
    "(defn ^static f [] lives)",
    "(print lives)",
    "(defn _process [] nil)",
    "(defn on_name [] nil)",
];

const SCRIPTS: &[&str] = &[
    "(defgodot-script A :extends Nod2D (defn f [] (unknowable)))",
    "(defgodot-script A :extends \"a.tur\")",
    "(defgodot-script A :extends \"cycle.tur\")",
    "(defgodot-script A :extends \"other.gd\")",
    "(defgodot-script A :export ((speed : float)))",
    "(defgodot-script A :exports (speed : float 1.0))",
    "(defgodot-script A :exports ((title : cstr :range [0 1])))",
    "(defgodot-script A :exports ((step : (fn [] int))))",
    "(defstruct K [a : int]) (defgodot-script A :exports ((counts : (MutableMap K int))))",
    "(defgodot-script A :fields ((hp : int :set set-hq)) (defn set-hp [n] (set! hp n)))",
    "(defgodot-script A :fields ((a b) (b a)))",
    "(defgodot-script A :rpc ((shot :any-peer)) (defn shoot []))",
    "(defgodot-script A :extends Resource (defn f [] $Child))",
    "(defgodot-script Timer :global true)",
    "(defgodot-script A :extends Base :fields ((hp : int)))",
    "(defgodot-script A :extends Base (defn hurt [by : float]))",
    "(defn f [] (Base/new 1))",
    "(defn f [] Base/hp)",
];

#[test]
fn faults_are_explained() {
    let mut game = Game::new(&[
        (
            "base.tur",
            "(defgodot-script Base :global true :fields ((hp : int))\n(defn hurt [by : int]))",
        ),
        ("cycle.tur", "(defgodot-script B :extends \"a.tur\")"),
    ]);
    let bodies = BODIES.iter().map(|body| format!("{HEADER}{body}\n)"));
    let mut record = String::new();
    for text in bodies.chain(SCRIPTS.iter().map(|script| script.to_string())) {
        game.write("a.tur", &text);
        let report = game.try_compile("a.tur", Sharing::Shared).err();
        record += &report.unwrap_or_else(|| panic!("this compiled: {text}"));
        record += "\n\n";
    }
    expect_test::expect_file!["refused.stderr"].assert_eq(&record);
}
