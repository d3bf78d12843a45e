//! The files that reading finds a script to need, against those that compiling it finds.

use std::collections::BTreeSet;
use std::sync::Arc;

use turmeric_godot_types::{Mentions, NeededFiles};

use super::Game;

const FILES: [(&str, &str); 12] = [
    ("hero.tur", "(def MAX 3) (defgodot-script Hero :extends Node :global true)"),
    ("src/base.tur", "(defgodot-script Base :extends Node)"),
    ("src/part.tur", "(defn part [] 1)"),
    ("src/icon.png", ""),
    ("src/lib/a.tur", "(defmodule lib/a (import lib/b) (export a) (defn a [] : int (lib/b/b)))"),
    ("src/lib/b.tur", "(defmodule lib/b (export b) (defn b [] : int 1))"),
    ("plain.tur", "(defmodule plain (export twice) (defmacro twice [x] `(+ ~x ~x)))"),
    ("art.tur", "(defmodule art (export art) (defmacro art [path] `(preload ~path)))"),
    ("all.tur", "(defmodule all (export-from art art))"),
    ("use.tur", "(defmodule use (export use) (defmacro use [name] `(import ~name)))"),
    (
        "sub.tur",
        "(defmodule sub (export sub) (defmacro sub [base] `(defgodot-script S :extends ~base)))",
    ),
    (
        "made.tur",
        "(defmodule made (export made) (defmacro* made [] `(preload ~(str \"icon\" \".png\"))))",
    ),
];

/// What reading finds, and what compiling does.
fn needs(text: &str) -> (NeededFiles, BTreeSet<String>) {
    let (mut game, path) = (Game::new(&FILES), "res://src/main.tur");
    game.write("src/main.tur", text);
    let class = game.compile("src/main.tur").class;
    let compiled = class.dependencies.iter().chain(&class.preloads).map(|it| it.to_string());
    let mentions_at = |path: &str| Some(Arc::new(Mentions::read(path, game.files.0.get(path)?)));
    (Mentions::read(path, text).needed_files(path, &game.files, mentions_at), compiled.collect())
}

#[test]
fn reading_finds_what_compiling_does() {
    for (text, count) in [
        ("(defgodot-script Own :extends Node :global true :fields ((next : Own)))", 0),
        ("(defn f [path : cstr] (load path) (load \"part.tur\") \"Hero\") ; Hero", 0),
        ("(defn f [all : (Array Hero)] (len all))", 1),
        ("(defn f [] Hero/MAX)", 1),
        ("(defgodot-script S :extends \"base.tur\" :fields ((icon (preload \"./icon.png\"))))", 2),
        ("(load \"part.tur\") (load \"stdlib/vec.tur\")", 1),
        ("(import lib/a) (import plain :refer [twice]) (defn f [] (twice (lib/a/a)))", 3),
        ("(defmacro icon [] `(preload \"res://src/icon.png\")) (defn f [] (icon))", 1),
    ] {
        let (read, compiled) = needs(text);
        assert!(read.is_complete, "{text}");
        assert_eq!((&read.paths, read.paths.len()), (&compiled, count), "{text}");
    }
}

#[test]
fn reading_says_when_a_macro_may_hide_a_file() {
    for text in [
        "(defn f [] (-> \"icon.png\" preload))",
        "(defmacro icon [] `(preload \"icon.png\")) (defn f [] (icon))",
        "(import art :refer [art]) (defn f [] (art \"res://src/icon.png\"))",
        "(import all :refer [art]) (defn f [] (art \"res://src/icon.png\"))",
        "(import use :refer [use]) (use plain)",
        "(import sub :refer [sub]) (sub \"res://src/base.tur\")",
        "(import made :refer [made]) (defn f [] (made))",
    ] {
        let (read, compiled) = needs(text);
        assert!(!read.is_complete && !read.paths.is_superset(&compiled), "{text}");
    }
}
