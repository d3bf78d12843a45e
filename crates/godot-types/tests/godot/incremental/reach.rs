//! How far each kind of edit, and each kind of error, reaches.

use turmeric_bytecode::Unit;

use super::Running;
use crate::Game;

const RULES: &str = "(def LIMIT 3)
(def TABLE (vec-filled (+ LIMIT (randi)) 0))
(defn scaled [n : int] : int (* n 2))
(defn halved [n : int] : int (/ n 2))
(defn first-of [A] [items : (Vec A)] : A
  (vec-get items 0))
(defmacro twice [form] `(+ ~form ~form))";

const CAT: &str = "(import lib/rules :refer [scaled halved first-of twice LIMIT TABLE])
(defgodot-script Cat :global true :fields ((lives 9))
  (defn ^static price [] : int 5)
  (defn purr [] (print lives))
  (defn name [] : cstr \"cat\")
  (defn chase [mouse : Mouse] : int (scaled (mouse.flee self))))";

const MOUSE: &str = "(import lib/rules :refer [scaled halved first-of twice LIMIT TABLE])
(defgodot-script Mouse :global true
  (defn flee [cat : Cat] : int (cat.purr) (+ (halved (Cat/price)) (scaled (twice LIMIT)))))";

const DOG: &str = "(import lib/rules :refer [scaled halved first-of twice LIMIT TABLE])
(defgodot-script Dog :global true
  (defn bark [cat : Cat] : cstr (print (scaled (first-of TABLE))) (cat.name)))";

fn game() -> Running {
    let files = [
        ("lib/rules.tur", RULES),
        ("cat.tur", CAT),
        ("mouse.tur", MOUSE),
        ("dog.tur", DOG),
        ("lion.tur", "(defgodot-script Lion :extends Cat)"),
    ];
    let running = Running::new(Game::new(&files));
    running.assert_sound();
    running
}

fn refused(running: &Running) -> Vec<&str> {
    let refused = running.scripts.iter().filter(|(_, script)| script.is_err());
    refused.map(|(name, _)| name.as_str()).collect()
}

/// The other scripts that are compiled again when `old` becomes `new` in a file.
#[track_caller]
fn check(name: &str, old: &str, new: &str, expected: &[&str]) -> Running {
    let mut running = game();
    let text = running.game.files.0[&format!("res://{name}")].clone();
    assert!(text.contains(old));
    assert_eq!(running.edit(name, Some(&text.replace(old, new))), expected);
    running.assert_sound();
    running
}

#[test]
fn the_body_of_a_method_reaches_only_subclasses() {
    check("cat.tur", "(print lives)", "(print \"purr\")\n(print lives)", &["lion.tur"]);
    check("mouse.tur", "(cat.purr)", "", &[]);
}

#[test]
fn a_new_member_reaches_only_subclasses() {
    check("cat.tur", "((lives 9))", "((age 1) (lives 9)) (defn nap [])", &["lion.tur"]);
}

#[test]
fn a_signature_reaches_its_callers() {
    check("cat.tur", "purr []", "purr [(loud : bool true)]", &["lion.tur", "mouse.tur"]);
    check("lib/rules.tur", "halved [n : int]", "halved [n : int (by : int 2)]", &["mouse.tur"]);
}

#[test]
fn waiting_reaches_those_that_come_to_wait() {
    let mut running = game();
    let text = CAT.replace("\"cat\")", "(pause) \"cat\")");
    let text = text + "(defn ^private pause [] : nil (await (async 1)) nil)";
    assert_eq!(running.edit("cat.tur", Some(&text)), ["dog.tur", "lion.tur"]);
    assert!(running.scripts["dog.tur"].as_ref().unwrap().class.methods[0].is_task);
}

#[test]
fn the_body_of_a_plain_function_makes_one_new_shared_unit() {
    let before = game();
    for (name, old, new) in [("lib/rules.tur", "(* n 2)", "(* n 7)"), ("cat.tur", "int 5", "int 7")]
    {
        let subclasses: &[&str] = if name == "cat.tur" { &["lion.tur"] } else { &[] };
        let after = check(name, old, new, subclasses);
        let [old, new] = [&before, &after].map(|it| &it.shared[&format!("res://{name}")]);
        assert_eq!(old.provided, new.provided);
        assert_ne!(old.unit.functions, new.unit.functions);
    }
}

#[test]
fn what_is_copied_reaches_those_with_copies() {
    check("lib/rules.tur", "items 0", "items 1", &["dog.tur"]);
    check("lib/rules.tur", "(+ ~form", "(* ~form", &["mouse.tur"]);
    check("lib/rules.tur", "LIMIT 3", "LIMIT 4", &["mouse.tur"]);
}

#[test]
fn a_copy_follows_its_lines() {
    let lines = |unit: &Unit| {
        let copied = unit.positions.iter().filter(|it| &*it.function == "first-of");
        Vec::from_iter(copied.map(|position| position.current_line()))
    };
    assert_eq!(lines(&game().scripts["dog.tur"].as_ref().unwrap().units[0].unit), [6]);
    let after = check("lib/rules.tur", "(* n 2)", "\n\n(* n 2)", &[]);
    assert_eq!(lines(&after.scripts["dog.tur"].as_ref().unwrap().units[0].unit), [8]);
}

#[test]
fn an_answer_about_the_project_reaches_those_that_asked() {
    let mut running = game();
    assert_eq!(running.edit("dog.tur", Some(&DOG.replace(":global true", ""))), [""; 0]);
    running.edit("mouse.tur", Some(&MOUSE.replace(":global true", "")));
    assert_eq!(refused(&running), ["cat.tur", "lion.tur"]);
}

#[test]
fn a_mistake_in_a_method_stops_only_its_own_class() {
    for (old, new) in [("(print lives)", "(prnt lives)"), ("\"cat\")", "7)")] {
        let mut running = game();
        running.edit("cat.tur", Some(&CAT.replace(old, new)));
        assert_eq!(refused(&running), ["cat.tur", "lion.tur"]);
        let files = Vec::from_iter(running.game.files.0.iter().map(|(k, v)| (&k[6..], &**v)));
        assert_eq!(refused(&Running::new(Game::new(&files))), ["cat.tur", "lion.tur"]);
    }
}

#[test]
fn a_mistake_in_what_a_script_needs_is_given_as_its_cause() {
    let files = [
        ("a.tur", "(defgodot-script A :global true :fields ((size : Nonsense)))"),
        ("b.tur", "(defgodot-script B :global true (defn size [a : A] a.size))"),
        ("c.tur", "(defn f [a : A] (print a.size))"),
        ("d.tur", "(defn f [a : A] (print a))"),
    ];
    let running = Running::new(Game::new(&files));
    assert_eq!(refused(&running), ["a.tur", "b.tur", "c.tur"]);
    let report = running.scripts["c.tur"].as_ref().err().unwrap();
    assert!(report.contains("res://a.tur:1") && report.contains("Nonsense"), "{report}");
}

#[test]
fn a_definition_that_once_had_no_type_leaves_no_mark() {
    let (one, other) = ("(defn one [] : int 1)", "(defgodot-script B :global true (defn f [] 1))");
    let user = "(import lib/one) (def ^mut seen (lib/one/one))
        (defgodot-script A :global true :fields ((b : B)))";
    let reader = "(defn f [] (print A/seen))";
    let files = [("lib/one.tur", one), ("a.tur", user), ("b.tur", other), ("c.tur", reader)];
    let mut running = Running::new(Game::new(&files));
    running.edit("lib/one.tur", Some(&one.replace("int", "Nonsense")));
    running.edit("lib/one.tur", Some(one));
    running.edit("b.tur", Some(&other.replace(" 1)", " (mistake))")));
    running.edit("a.tur", Some(&format!("{user} ")));
    running.load("a.tur");
    assert_eq!(refused(&running), ["b.tur"]);
}

#[test]
fn loading_a_script_again_changes_nothing() {
    let mut running = game();
    let before = running.scripts["cat.tur"].as_ref().unwrap().units[0].unit.functions.clone();
    running.shared.clear();
    running.load("cat.tur");
    assert_eq!(running.scripts["cat.tur"].as_ref().unwrap().units[0].unit.functions, before);
    assert_eq!((running.follow().len(), running.shared.len()), (0, 0));
}

#[test]
fn a_subclass_is_given_its_bases_unit() {
    let running = game();
    let [cat, lion] =
        ["cat.tur", "lion.tur"].map(|it| &running.scripts[it].as_ref().unwrap().units);
    assert!(std::sync::Arc::ptr_eq(&cat[0], &lion[0]));
    assert!(lion[1].unit.functions.iter().all(|function| &*function.name == "<top level>"));
}

#[test]
fn a_script_reads_only_the_files_near_it() {
    let link = |n: usize| {
        let next = (n + 1) % 300;
        let class = format!(
            "(defgodot-script C{n} :global true (defn f [c : C{next}] : int (c.g)) (defn g [] : int 1))"
        );
        (format!("c{n}.tur"), class)
    };
    let files = Vec::from_iter((0..300).map(link));
    let mut game = Game::new(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))));
    game.compile("c0.tur");
    assert_eq!(game.compiler.world.published.len(), 2);
}
