//! How the formatter lays code out, and how editors are told to indent.

use expect_test::{Expect, expect};
use turmeric_syntax::{FileId, format, indent, reindent};

fn formatted(text: &str) -> String {
    format(FileId(0), text, "test.tur").unwrap()
}

/// Formats a text whose indentation has been lost.
fn reindents(expected: Expect) {
    let flat: String =
        expected.data().trim_start().lines().map(|l| format!("{}\n", l.trim())).collect();
    expected.assert_eq(&formatted(&flat));
}

#[track_caller]
fn keeps(text: &str) {
    assert_eq!(formatted(text), text);
}

#[test]
fn bodies_hang_and_arguments_line_up() {
    reindents(expect![[r#"
        ;;; Documentation.
        (defn area [w : int
                    h : int] : int
          (let [a (* w
                     h)
                f (fn [x]
                    x)]
            ;; A comment.
            (if (> a 0)
              (report
                a #map{:w w
                       :h h})
              0)))
    "#]]);
}

#[test]
fn the_result_of_a_pair_is_indented_under_its_test() {
    reindents(expect![[r#"
        (cond
          (< x 0) "left"
          (> x 0)
            (match order
              (Walk x) when (far? x)
                1
              _ 2)
          else (cond a 1
                     b 2))
    "#]]);
}

#[test]
fn script_sections_and_methods() {
    reindents(expect![[r#"
        (defgodot-script Player :extends Node2D
          :exports ((speed : float 1.0)
                    (lives : int 3))
          :signals (died (hit (damage : int))
                    healed)

          (defn _ready []
            (hide)))
        (definstance Show [Player]
          (show [p]
            "player"))
    "#]]);
}

#[test]
fn spare_space_goes() {
    assert_eq!(
        formatted("\n\n( defn  f[x ,y]  \n\t(g   x)(h)\n\n\n  1\n ) (f);note \t\n\n\n\n\nx"),
        "(defn f [x, y]\n  (g x) (h)\n\n  1)\n(f) ;note\n\n\nx\n"
    );
}

#[test]
fn the_authors_columns_and_hanging_bodies_stay() {
    keeps("(match x\n  (Walk _ _) 1   ; one\n                 ; more\n  _          22) ; two\n");
    keeps("(repeat-times 3\n  (jump))\n");
    keeps("(f ; why\n  x ; last\n  )\n");
}

#[test]
fn literal_text_is_untouched() {
    keeps("(defn f []\n  ```c\n\tint  x; \n```)\n(g \"a  \n b\" #|  c\n|# #\\  []:int)\n");
}

#[test]
fn sweet_indentation_is_the_authors() {
    assert_eq!(
        formatted("#lang sweet-exp\ndefn  f []\n    let [a 1\nb 2\n]\n\tg( a )  \n"),
        "#lang sweet-exp\ndefn f []\n    let [a 1\n         b 2]\n\tg(a)\n"
    );
}

#[test]
fn line_endings_and_byte_order_mark_stay() {
    assert_eq!(formatted("\u{feff}(do ; a\r\n1)"), "\u{feff}(do ; a\r\n  1)\r\n");
    keeps("");
}

#[test]
fn broken_text_is_refused() {
    assert_eq!(format(FileId(0), "(f", "").unwrap_err()[0].message, "this `(` is never closed");
}

#[test]
fn the_next_line_of_unfinished_code() {
    let next = |text: &str| indent(text, text.len(), "");
    assert_eq!(next("(defn f []\n"), Some(2));
    assert_eq!(next("(defn f []\n  (let [é 1\n"), Some(8));
    assert_eq!(next("(defn f []\n  (print 1\n"), Some(9));
    assert_eq!(next("(defn f [] 1))\n"), Some(0));
    assert_eq!(next("(f \"a\n"), None);
    assert_eq!(next("#lang sweet-exp\ndefn f []\n"), None);
}

#[test]
fn chosen_lines_of_unfinished_code_are_reindented() {
    let text = "(defn f []\n\t\t(let [a \"x\ny\"\nb 2]\n\n(g  1\n2)\n(h\n";
    assert_eq!(
        reindent(text, 1..=6, ""),
        "(defn f []\n  (let [a \"x\ny\"\n        b 2]\n\n    (g  1\n        2)\n(h\n"
    );
}
