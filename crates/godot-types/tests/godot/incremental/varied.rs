//! A small project in which each `{a|b|c}` is a choice. The first of each gives a sound project.
//!
//! The choices cover what one file can learn of another. A few are mistakes.

pub const FILES: &[(&str, &str)] = &[
    (
        "lib/core.tur",
        r#"{||;; A comment.
}
(defalias Level {int|int|#refine<<n : int ! (> n 0)>>|#refine<<n : int ! (> n 1)>>})
(defstruct Point [x : int {|(y : float 1.5)|(y : int 4)}])
(defdata Shape (Dot) (Ring int) {|(Box int int)})
(defenum Mood {CALM ANGRY|ANGRY CALM|CALM (ANGRY 7)})
(defclass Scored [a] (score [it : a] : int {|0}))
(definstance Scored [int] (score [it] {it|(+ it 1)}))
(definstance Scored [Point] (score [it] {it.x|
  (* 2 it.x)}))
{|(definstance Show [Point] (show [it] "point"))|(definstance Drop [Point] (drop [it] (print "gone")))}
(defeffect Ask [] : int)
(def BASE {10|11|(* 3 4)})
(def ^mut count {0|1})
(defn step [n : int] : int {(+ n 1)|(+ n 2)|
  (+ n BASE)|(perform (Ask))|(+ n count)})
(defn origin [] : Point (Point :x {0|1}))
(defn pick [A] [items : (Vec A) (at : int {0|1})] : A
  {||(print "pick")}
  (vec-get items at))
(defmacro doubled [form] {`(+ ~form ~form)|`(* 2 ~form)|`(step ~form)})"#,
    ),
    (
        "lib/rules.tur",
        r#"(import lib/core :refer [Point Level Shape Scored step origin doubled BASE])
{|||(print "rules")}
(def TABLE (vec-of (step {1|2}) BASE))
(defalias Grade {Level|int})
(defstruct Kit [at : Point {|(spare : Shape (Dot))}])
(defn graded [n : Grade] {: int|} {(step n)|(doubled n)|n})
(defn halved [n{| : int}] (/ n {2|3}))
(defn kit [] : Kit {|(print 1)} (Kit :at (origin)))
(defn rated [A] [(Scored A)] [it : A] : int (+ {1|2} (score it)))
(defn mine [] {(print "none")|(print self)})
(defn listen [signal : Signal] : nil {nil|(do (signal.connect (fn [] (print 1))) nil)})
{||||||||(defn broken [] (nonsense))}"#,
    ),
    (
        "actor.tur",
        r#"(import lib/rules :refer [graded Grade TABLE])
(def SPEED {5|6|(vec-len TABLE)})
(defenum Team {RED BLUE|BLUE RED})
(defgodot-script Actor :extends {Node|Node2D} :global true
  :signals ((hurt (amount : {int|Grade})) {|(died)})
  :exports ((armour : int {2|(graded 3)|SPEED}))
  :fields ({|(age 0)} (health : {int|int|Grade} 9 {||:set set-health}) (target : Ghost)
           {||(ceiling : #refine<<n : int ! (>= n health)>> 99)})
  (defn set-health [n : int] : nil (set! health n))
  (defn ^static price [n : int] : int {(* n SPEED)|(Ghost/fee n)|(graded n)})
  (defn hit [force : int {|(times : int 1)|(times : int 2)}] {: int|}
    {(dec! health force)|(hurt.emit force)|(print (target.haunt))}
    health)
  (defn title [] : cstr {"actor"|(target.whisper)|(do (rest-up) "tired")})
  (defn rest-up [] {(print 1)|(print 2)|(print 3)|(await ready)|(prnt 4)}))"#,
    ),
    (
        "hero.tur",
        r#"(import lib/core :refer [pick origin Mood CALM doubled])
(import lib/rules :refer [rated halved mine listen])
(defgodot-script Hero :extends {Actor|Actor|"actor.tur"|Ghost} :global {true|true|true|false}
  :fields ((mood : Mood CALM) (friend : Actor))
  (defn cheer [] {: int|} (+ (pick (vec-of 1 2)) (rated (origin)) (doubled {1|2})))
  (defn share [n] (mine) (listen ready) (halved n))
  (defn greet [] : cstr (print (inspect (origin))) (friend.title)))"#,
    ),
    (
        "ghost.tur",
        r#"(import lib/core)
(def ^mut seen {0|(lib/core/step 1)})
(defstruct Trail [length : {int|float}])
(defgodot-script Ghost :extends {Node|Node3D} :global true
  :fields ((victim : Actor) (trail {: Trail|(Trail 1)}))
  (defn ^static fee [n : int] : int {(+ n 1)|(Actor/price (- n 1))|(+ n seen)})
  (defn haunt [] : int (inc! lib/core/count) {(victim.hit 1)|victim.health|Actor/RED})
  (defn whisper [] : cstr {"boo"|(victim.title)|(pause)}))
(defn ^private pause [] : cstr {"..."|(do (await (async 1)) "...")})"#,
    ),
    (
        "arena.tur",
        r#"(import lib/rules :as rules)
(def COST (+ (Actor/price 2) (rules/graded {1|2})))
(defgodot-script Arena :extends Node
  :exports ((rounds : int {3|(vec-get rules/TABLE 0)}))
  (defn fight [actor : Actor ghost : Ghost] : cstr
    (set! actor.health {5|COST})
    (actor.hurt.emit (actor.hit 2))
    (print ghost.trail.length Ghost/seen Actor/SPEED (.x (.at (rules/kit))))
    (actor.rest-up)
    (actor.title)))"#,
    ),
    (
        "crowd.tur",
        r#"(defn watch [hero : Hero] (print (hero.cheer) (hero.share {4|4.5})) (hero.greet))
(defn summon [] {(Ghost/new)|(preload "ghost.tur")})"#,
    ),
];

/// A file's text, in which `choose` is given the count of each choice's options in turn.
pub fn spell(mut template: &str, mut choose: impl FnMut(usize) -> usize) -> String {
    let mut text = String::new();
    while let Some((before, rest)) = template.split_once('{') {
        let (choice, after) = rest.split_once('}').expect("a choice is closed");
        let options = Vec::from_iter(choice.split('|'));
        text += before;
        text += options[choose(options.len())];
        template = after;
    }
    (text + template).replace("<<", "{").replace(">>", "}").replace(" ! ", " | ")
}
