//! Questions about a document, asked at the `‸` in it.

use expect_test::{Expect, expect};
use turmeric_compiler::{Compiler, Options, Sources};
use turmeric_godot_types::Godot;
use turmeric_ide::{Document, Highlight, OutlineItem, highlight, outline};

struct Geometry;

impl Sources for Geometry {
    fn read(&self, path: &str) -> Result<String, String> {
        let text = "(defmodule geometry (export area)\n;;; Of a square.\n(defn area [side : int] : int (* side side)))";
        (path == "res://geometry.tur").then(|| text.into()).ok_or("no such file".into())
    }
}

fn ask<T>(marked: &str, question: impl FnOnce(&mut Document, usize) -> T) -> T {
    let compiler = &mut Compiler::new(Options { platform: &Godot, debug: false });
    let text = &marked.replace('‸', "");
    let mut document = Document {
        compiler,
        survey: &Default::default(),
        sources: &Geometry,
        path: "res://a.tur",
        text,
    };
    question(&mut document, marked.find('‸').unwrap())
}

#[track_caller]
fn offers(marked: &str, wanted: &[&str], unwanted: &[&str]) {
    let items = ask(marked, |document, at| document.complete(at)).items;
    let is_offered = |name: &&&str| items.iter().any(|item| item.name == **name);
    let missing: Vec<_> = wanted.iter().filter(|name| !is_offered(name)).collect();
    let extra: Vec<_> = unwanted.iter().filter(is_offered).collect();
    assert!(
        missing.is_empty() && extra.is_empty(),
        "{marked}\nmissing {missing:?}, extra {extra:?}"
    );
}

fn in_script(body: &str) -> String {
    format!(
        "(defgodot-script Hero :extends CharacterBody2D :fields ((lives : int 3) (sprite : AnimatedSprite2D))\n  (defn jump [height : float] nil)\n  (defn _process [delta : float]\n    {body}"
    )
}

#[test]
fn completes_the_names_in_scope_in_unfinished_code() {
    offers(
        "(defn f [size : int]\n  (let [a 1] a)\n  (let [b 2]\n    (pri‸",
        &["size", "b", "f", "println", "when", "randf"],
        &["a"],
    );
    offers(
        "(defn f [size : int] (+ ‸) (let [later 1] later))",
        &["size", "true", "KEY_A"],
        &["later", "when"],
    );
    offers(
        "(defstruct P [x : int]) (defn f [p : ‸",
        &["P", "int", "Option", "Node2D"],
        &["f", "println"],
    );
    offers("(defgodot-script A :ex‸", &["extends", "exports"], &["int"]);
    offers("(defformat A :ex‸", &["extension", "version"], &["exports"]);
    offers("(print \"a‸\")", &[], &["print"]);
    offers("; pri‸", &[], &["print"]);
}

#[test]
fn completes_fields_by_type() {
    offers("(defstruct P [x : int y : int]) (defn f [p : P] p.‸", &["x", "y"], &["f"]);
    offers("(defstruct P [x : int]) (defn f [p : P] (.‸ p))", &["x"], &["f"]);
}

#[test]
fn completes_qualified_names() {
    offers("(string/sp‸", &["split"], &["println"]);
    offers("(defmodule a (import geometry :as g) (defn f [] (g/‸", &["area"], &["println"]);
}

#[test]
fn completes_the_engines_members_by_type() {
    offers(
        &in_script("(mo‸"),
        &["move-and-slide", "queue-free", "lives", "jump", "delta"],
        &["play"],
    );
    offers(
        &in_script("(sprite.‸"),
        &["play", "position", "animation-finished"],
        &["move-and-slide"],
    );
    offers(&in_script("(.‸ sprite)"), &["play"], &["move-and-slide"]);
    offers(&in_script("self.velocity.‸"), &["x", "normalized"], &["z"]);
    offers(&in_script("(Input/‸"), &["get-axis"], &["lives"]);
    offers(&in_script("Vector2/‸"), &["ZERO"], &["lives"]);
}

#[test]
fn a_completion_replaces_only_the_last_segment() {
    assert_eq!(ask("(é.ab‸c)", |document, at| document.complete(at).replace), 4..6);
}

fn hovers(texts: &[&str], expected: Expect) {
    let describe = |marked: &&str| match ask(marked, |document, at| document.look_up(at)) {
        None => "nothing\n".to_owned(),
        Some(meaning) => {
            let place = meaning
                .definition
                .filter(|place| !place.is_library())
                .map(|place| format!("{} {:?}", place.file.path, place.range));
            let parts = [Some(meaning.declaration), meaning.doc, place, meaning.engine_class];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" | ") + "\n"
        }
    };
    expected.assert_eq(&texts.iter().map(describe).collect::<String>());
}

#[test]
fn looks_names_up() {
    hovers(
        &[
            "(defn f [] (let [half 0.5] ha‸lf))",
            "(defmodule a (import geometry :as g) (defn f [] (g/area‸ 2)))",
            "(defstruct P [x : int]) (defn f [p : P] ‸p.x)",
            "(defstruct P [x : int]) (defn f [p : P] p.‸x)",
            "(wh‸en true 1)",
            "(unknown‸ 1)",
            &in_script("(sprite.pl‸ay)))"),
            &in_script("li‸ves))"),
            &in_script("(ju‸mp 1.0)))"),
            &in_script("(Inp‸ut/get-axis \"a\" \"b\")))"),
        ],
        expect![[r#"
            half : float | res://a.tur 17..21
            area [side : int] : int | Of a square. | res://geometry.tur 57..61
            p : P | res://a.tur 33..34
            x : int | res://a.tur 14..15
            (when test body...)
            nothing
            play [(name : StringName "") (custom-speed : float 1.0) (from-end : bool false)] : nil | AnimatedSprite2D
            lives : int | res://a.tur 57..62
            jump [height : float] : nil | res://a.tur 109..113
            Input : Input | Input
        "#]],
    );
}

#[test]
fn hints_at_the_parameter_being_typed() {
    let hint = |marked: &str| {
        let Some(found) = ask(marked, |document, at| document.signature(at)) else {
            return "nothing\n".into();
        };
        format!(
            "{} @ {}\n",
            found.label,
            found.active.map_or("", |index| &found.label[found.parameters[index].clone()])
        )
    };
    let texts = [
        "(defn f [a : int b : cstr] a)\n(f ‸",
        "(defn f [a : int b : cstr] a)\n(f (+ 1 2) \"x‸\")",
        "(defn f [a : int b : cstr] a)\n(f 1 \"x\")‸",
        "(when true 1 ‸)",
        "(when true (pri‸))",
        &in_script("(sprite.play \"run\" ‸"),
        &in_script("(.play sprite ‸"),
        &in_script("(jump ‸"),
    ];
    expect![[r#"
        f [a : int b : cstr] : int @ a : int
        f [a : int b : cstr] : int @ b : cstr
        nothing
        (when test body...) @ body...
        nothing
        play [(name : StringName "") (custom-speed : float 1.0) (from-end : bool false)] : nil @ (custom-speed : float 1.0)
        play [(name : StringName "") (custom-speed : float 1.0) (from-end : bool false)] : nil @ (name : StringName "")
        jump [height : float] : nil @ height : float
    "#]]
    .assert_eq(&texts.map(hint).concat());
}

fn renamed(marked: &str, name: &str) -> Result<String, String> {
    ask(marked, |document, at| {
        let meaning = document.look_up(at).ok_or("no name")?;
        let mut text = document.text.to_owned();
        document
            .rename(&meaning, name)?
            .into_iter()
            .rev()
            .for_each(|range| text.replace_range(range, name));
        Ok(text)
    })
}

#[test]
fn renames_one_binding_and_not_its_namesakes() {
    assert_eq!(
        renamed("(defstruct P [p : int]) (defn f [‸p : P] (+ p.p (let [p 1] p)))", "q").unwrap(),
        "(defstruct P [p : int]) (defn f [q : P] (+ q.p (let [p 1] p)))"
    );
    assert_eq!(
        renamed("(defstruct P [‸x : int]) (defn f [p : P] (with (P :x p.x) [x (.x p)]))", "y")
            .unwrap(),
        "(defstruct P [y : int]) (defn f [p : P] (with (P :y p.y) [y (.y p)]))"
    );
    assert_eq!(
        renamed("(defstruct ‸P [x : int]) (defn f [p :P] : P (match p (P x) (P x)))", "Q").unwrap(),
        "(defstruct Q [x : int]) (defn f [p :Q] : Q (match p (Q x) (Q x)))"
    );
    assert_eq!(
        renamed(&in_script("(set! ‸lives self.lives)))"), "hp").unwrap(),
        in_script("(set! lives self.lives)))").replace("lives", "hp")
    );
}

#[test]
fn a_rename_leaves_the_code_of_a_format_alone() {
    let text = "(defstruct Log [days : int]) (defn up [weeks : int] (Log weeks))
        (defformat Diary :type Log :extension \"log\" :version 2 :from [(1 up)])
        (defn f [log : Log] log.days)";
    for name in ["days", "Log", "up"] {
        let marked = text.replacen(name, &format!("‸{name}"), 1);
        assert_eq!(renamed(&marked, "other"), Ok(text.replace(name, "other")));
    }
}

#[test]
fn refuses_a_rename_that_would_change_the_program() {
    let refusal = |marked, name| renamed(marked, name).unwrap_err();
    assert_eq!(
        refusal("(defn f [‸a : int b : int] a)", "b"),
        "`b` is already used in `res://a.tur`"
    );
    assert_eq!(refusal("(defn f [‸a : int] a)", "b c"), "`b c` cannot be used as a name");
    assert_eq!(refusal("(‸vec-len [1])", "size"), "`vec-len` is not defined in this project");
}

#[test]
fn outlines_broken_code() {
    fn show(items: &[OutlineItem]) -> String {
        let shown = items.iter().map(|item| {
            format!("{:?} {} {{{}}}", item.kind, item.name, show(&item.children)).replace(" {}", "")
        });
        shown.collect::<Vec<_>>().join(", ")
    }
    let text = format!(
        "(defdata ^copy D (A) (B int))\n(defstruct S [a : int b :int])\n(def ^mut n 1)\n{}",
        in_script("(f")
    );
    expect!["Type D {Constructor A, Constructor B}, Type S {Field a, Field b}, Global n, Class Hero {Field lives, Field sprite, Method jump, Method _process}"].assert_eq(&show(&outline(&text, "")));
}

#[test]
fn highlights_by_role() {
    use Highlight::*;
    let text = "(defn f [^mut v : Vector2] (if $../A.on (Input/go \"s;\" :k 1) v.x)) ;;; d";
    let parts = highlight(text).into_iter().filter(|(_, colour)| *colour != Punctuation);
    assert_eq!(
        parts.map(|(range, colour)| (&text[range], colour)).collect::<Vec<_>>(),
        [
            ("defn", Reserved),
            ("f", Definition),
            ("^mut", Mark),
            ("v", Name),
            ("Vector2", BuiltinType),
            ("if", ControlFlow),
            ("$../A", NodePath),
            (".on", Member),
            ("Input", EngineClass),
            ("/go", Call),
            ("\"s;\"", String),
            (":k", Keyword),
            ("1", Number),
            ("v", Name),
            (".x", Member),
            (";;; d", DocComment),
        ]
    );
}

/// Asks about a script that is in two scenes, beside a GDScript autoload.
fn in_scenes<T>(body: &str, question: impl FnOnce(&mut Document, usize) -> T) -> T {
    let scene = |look: &str| {
        format!(
            "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://a.tur\" id=\"1\"]\n\
             [node name=\"A\" type=\"Node\"]\nscript = ExtResource(\"1\")\n\
             [node name=\"Look\" type=\"{look}\" parent=\".\"]\n\
             [node name=\"Sign\" type=\"Label\" parent=\"Look\"]\nunique_name_in_owner = true\n\
             [node name=\"Purse\" type=\"Node\" parent=\".\"]\nscript = ExtResource(\"2\")\n"
        )
        .replacen(
            "[node",
            "[ext_resource type=\"Script\" path=\"res://purse.gd\" id=\"2\"]\n[node",
            1,
        )
    };
    let marked =
        format!("(defgodot-script A :extends Node :onready ((sign %Sign))\n  (defn f [] {body}");
    let (text, folder) = (&marked.replace('‸', ""), tempfile::TempDir::new().unwrap());
    let purse = "extends Node\nfunc pay(gold_coins: int) -> bool:\n\treturn true\n".to_owned();
    let files = [
        ("a.tur", text.clone()),
        ("purse.gd", purse),
        ("1.tscn", scene("Sprite2D")),
        ("2.tscn", scene("AnimatedSprite2D")),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let survey = &turmeric_survey::Survey::new(Some(folder.path().into()));
    let compiler = &mut Compiler::new(Options { platform: &Godot, debug: false });
    let mut document = Document { compiler, survey, sources: &Geometry, path: "res://a.tur", text };
    question(&mut document, marked.find('‸').unwrap())
}

#[test]
fn completes_the_members_that_a_node_has_in_every_scene() {
    let offered = |body, name: &str| {
        in_scenes(body, |document, at| document.complete(at)).items.iter().any(|it| it.name == name)
    };
    assert!(offered("(print $Look/Sign.‸", "text") && offered("(print sign.te‸", "text"));
    assert!(offered("(print %Sign.size.‸", "x") && offered("($Purse.‸", "pay"));
    assert!(offered("(.‸ (get-node \"Purse\"))))", "pay"));
    assert!(offered("(print $Look.‸", "flip-h"));
    assert!(!offered("(print $Look.‸", "play") && !offered("(print $Look.‸", "texture"));
}

#[test]
fn shows_what_scenes_and_gdscript_declare() {
    let shown =
        |body| in_scenes(body, |document, at| document.look_up(at)).map(|it| it.declaration);
    assert_eq!(shown("(print $Lo‸ok)))").unwrap(), "$Look : Sprite2D or AnimatedSprite2D");
    assert_eq!(shown("(print $Look/Si‸gn.text)))").unwrap(), "$Look/Sign : Label");
    assert_eq!(shown("(print %Sign.te‸xt)))").unwrap(), "text : cstr");
    assert_eq!(shown("($Purse.pa‸y 1)))").unwrap(), "pay [gold-coins : int] : bool");
    assert_eq!(shown("(print $Abs‸ent)))"), None);
    let hint = in_scenes("($Purse.pay ‸", |document, at| document.signature(at));
    assert_eq!(hint.unwrap().label, "pay [gold-coins : int] : bool");
}
