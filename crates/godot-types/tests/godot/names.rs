//! A name means the same to every pass, however it is reached.

use crate::Game;

const UNIT: &str = "(defgodot-script Unit :extends Node :global true
                      (defenum Mood CALM ANGRY)
                      (defstruct Box [a] [held : a]))";

#[test]
fn a_base_s_enum_gives_its_hint_under_either_name() {
    let hero = "(defgodot-script Hero :extends Unit :exports ((near : Mood) (far : Unit/Mood)))";
    let class = Game::new(&[("unit.tur", UNIT), ("hero.tur", hero)]).compile("hero.tur").class;
    let hints = Vec::from_iter(class.properties.iter().map(|it| &*it.hint_string));
    assert_eq!(hints, ["Calm:0,Angry:1"; 2]);
}

#[test]
fn a_base_s_generic_type_takes_its_arguments() {
    let hero = "(defgodot-script Hero :extends Unit
                  :fields ((near : (Box int)) (far : (Unit/Box cstr))))";
    let class = Game::new(&[("unit.tur", UNIT), ("hero.tur", hero)]).compile("hero.tur").class;
    assert_eq!(class.properties.len(), 2);
}

#[test]
fn a_method_is_a_task_however_it_spells_its_wait() {
    let tools = "(defmacro wait [signal] `(await ~signal))";
    let hero = "(import tools :as t)
                (defgodot-script Hero :extends Node
                  (defn qualified [] (t/wait ready))
                  (defn prefixed [] (std/await ready)))";
    let class = Game::new(&[("tools.tur", tools), ("hero.tur", hero)]).compile("hero.tur").class;
    assert_eq!(Vec::from_iter(class.methods.iter().map(|method| method.is_task)), [true, true]);
}
