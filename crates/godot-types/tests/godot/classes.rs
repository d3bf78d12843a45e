//! What the compiler tells the extension of a class, and what it keeps between versions.

use turmeric_engine_api::{Base, Constant, EngineType, Rpc, ScriptClass, Sharing};
use turmeric_godot_types::Scripts;

use crate::Game;

fn slot(class: &ScriptClass, field: &str) -> u32 {
    class.properties.iter().find(|property| property.name == field).unwrap().slot
}

#[test]
fn a_class_is_described_with_its_bases() {
    let base = "(defgodot-script Unit :extends Node2D :global true :signals (died)
                  :exports (
                    ;;; Pixels a second.
                    (top-speed : float (* 2 150)))
                  (defn hurt [by (loud : bool true)] : nil (print (+ by 1))))";
    let subclass =
        "(defgodot-script Hero :extends Unit :rpc ((hurt :any-peer :call-local :channel 2))
                  :fields ((lives 3))
                  (defn hurt [by (loud : bool false)] (super by loud) (await died))
                  (defn ^private secret []))";
    let class = Game::new(&[("unit.tur", base), ("hero.tur", subclass)]).compile("hero.tur").class;
    assert_eq!(class.native_base, "Node2D");
    assert_eq!(class.dependencies, ["res://unit.tur"]);
    let [speed, lives] = &class.properties[..] else { panic!("{:?}", class.properties) };
    assert_eq!((&*speed.name, speed.level, speed.line), ("top_speed", 1, 4));
    assert_eq!((&speed.default, &*speed.doc), (&Some(Constant::Float(300.0)), "Pixels a second."));
    assert_eq!((lives.ty, lives.exported), (EngineType::INT, false));
    let [hurt] = &class.methods[..] else { panic!("{:?}", class.methods) };
    assert_eq!(
        (hurt.params[0].ty, hurt.entries.len(), hurt.is_task),
        (EngineType::Variant, 2, true)
    );
    assert_eq!(hurt.defaults, [Constant::Bool(false)]);
    assert_eq!(hurt.rpc, Some(Rpc { mode: 1, transfer_mode: 2, call_local: true, channel: 2 }));
}

#[test]
fn a_reload_only_adds_slots() {
    let base = |fields: &str| format!("(defgodot-script A :fields ({fields}))");
    let subclass = "(defgodot-script B :extends \"a.tur\" :fields ((own : cstr)))";
    let mut game =
        Game::new(&[("a.tur", &base("(kept : int) (changed : int)")), ("b.tur", subclass)]);
    let before = game.compile("b.tur").class;
    game.write("a.tur", &base("(added : Vector2) (changed : cstr) (kept : int)"));
    let after = game.compile("b.tur").class;
    assert_eq!(after.id, before.id);
    assert!(after.field_slots.starts_with(&before.field_slots));
    assert_eq!(
        ["kept", "own"].map(|name| slot(&after, name)),
        ["kept", "own"].map(|name| slot(&before, name))
    );
    assert!(slot(&after, "changed") as usize >= before.field_slots.len());
}

#[test]
fn a_private_copy_leaves_the_shared_class_alone() {
    let mut game = Game::new(&[("a.tur", "(defgodot-script A :fields ((n : int)))")]);
    let shared = game.compile("a.tur").class.id;
    let copy = game.try_compile("a.tur", Sharing::Private(None)).unwrap().class.id;
    assert_ne!(copy, shared);
    assert_eq!(game.try_compile("a.tur", Sharing::Private(Some(copy))).unwrap().class.id, copy);
    assert_eq!(game.compile("a.tur").class.id, shared);
}

#[test]
fn unsaved_text_is_checked_among_scripts_that_name_it() {
    let cat = "(defgodot-script Cat :global true (defn chase [mouse : Mouse] (mouse.flee self)))";
    let mouse = "(defgodot-script Mouse :global true (defn flee [cat : Cat] (cat.chase self)))";
    let mut game = Game::new(&[("cat.tur", cat), ("mouse.tur", mouse)]);
    game.compile("cat.tur");
    let edited = cat.replace(":global true", ":global true :exports ((lives 9))");
    let outcome = game.compiler.check_script(&game.files, "res://cat.tur", &edited);
    assert_eq!(outcome.diagnostics, []);
    assert_eq!(outcome.value.unwrap().properties.len(), 1);
    assert!(game.compile("mouse.tur").class.properties.is_empty());
}

#[test]
fn a_script_compiles_once_the_class_that_it_names_exists() {
    let user = "(defgodot-script User :global true :fields ((other : Later)))";
    let mut game =
        Game::new(&[("user.tur", user), ("top.tur", "(defn f [user : User] user.other)")]);
    assert!(game.try_compile("top.tur", Sharing::Shared).is_err());
    game.write("later.tur", "(defgodot-script Later :global true)");
    assert_eq!(game.compile("top.tur").class.dependencies, ["res://user.tur"]);
    assert_eq!(game.compile("user.tur").class.dependencies, ["res://later.tur"]);
}

#[test]
fn a_header_is_read_from_a_broken_script() {
    let text = "\u{feff}(defgodot-script Door :extends \"../gate.tur\" :global true :icon \"door.svg\"\r\n(defn f [] (nonsense";
    let header = turmeric_godot_types::script_header("res://props/door.tur", text);
    assert_eq!(header.global_name.as_deref(), Some("Door"));
    assert_eq!(header.base, Some(Base::Path("res://gate.tur".into())));
    assert_eq!(header.icon.as_deref(), Some("res://props/door.svg"));
}
