//! What text reads as, and what is said about text that does not read.

use expect_test::{Expect, expect};
use turmeric_syntax::*;

fn shown(text: &str) -> String {
    let forms = read(FileId(0), text, "test.tur").forms;
    forms.iter().map(Form::to_string).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn reads(text: &str, expected: &str) {
    assert_eq!(read(FileId(0), text, "test.tur").diagnostics, [], "{text}");
    assert_eq!(shown(text), expected);
}

fn report(text: &str) -> String {
    let mut files = SourceMap::default();
    let file = files.add(SourceFile::new("test.tur", text));
    let diagnostics = read(file, text, "test.tur").diagnostics;
    diagnostics.iter().map(|diagnostic| diagnostic.render(&files, false) + "\n").collect()
}

fn refused(texts: &[&str], expected: Expect) {
    expected.assert_eq(&texts.iter().map(|text| report(text)).collect::<String>());
}

#[test]
fn numbers() {
    reads("0 -7 0xFF 0b101 -0x10 0xFFFFFFFFFFFFFFFF", "0 -7 255 5 -16 -1");
    reads(
        "-9223372036854775808 18446744073709551615u64",
        "-9223372036854775808 18446744073709551615u64",
    );
    reads("255u8 0xFFi8 -128i8 0x1f32", "255u8 -1i8 -128i8 7986");
    reads("2. 2.5 1e-3 1f32 0.1f32 -0.0 1E+2f64", "2.0 2.5 0.001 1.0f32 0.1f32 -0.0 100.0f64");
    reads("3/4 .5 - -x", "3 /4 .5 - -x");
}

#[test]
fn strings_and_characters() {
    reads(r#""a\n\t\\\"\'\?\e\101\x41\u00e9\u{1F600}\xc3\xa9""#, r#""a\n\t\\\"'?\u{1b}AAé😀é""#);
    reads("\"a\r\nb\"", r#""a\nb""#);
    reads(r"#\a #\( #\u41 #\space #\u (#\))", r"#\a #\( #\A #\space #\u (#\))");
    reads(r#"#s"x""#, r#"(string/from-cstr "x")"#);
    reads("#dedent\"\"\"\r\n    a\\n\r\n\r\n      \"b\"\r\n    \"\"\"", r#""a\\n\n\n  \"b\"""#);
}

#[test]
fn names_and_node_paths() {
    let names = "^mut .x node/self rc<int> x' λ $A/B %Unique/Child %Lives.text Vector2/UP.x $Größe";
    reads(names, names);
    reads(r#"$"a b" %"c d""#, r#"(get-node "a b") (get-node "%c d")"#);
}

#[test]
fn colons() {
    reads(
        "(speed : float 2.0) x:int :(Vec int) (:: x :int)",
        "(speed : float 2.0) x :int : (Vec int) (:: x :int)",
    );
    assert_eq!(read(FileId(0), "(speed : float 2.0)", "").forms[0].children().len(), 3);
    reads("[]:int [] :int", "(:: [] (Vec int)) [] :int");
    reads("#set{}:cstr #map{}:(cstr int)", "(:: #set{} (Set cstr)) (:: #map{} (Map cstr int))");
    reads("(defn f []:int []:(Vec int))", "(defn f [] :int (:: [] (Vec (Vec int))))");
}

#[test]
fn prefixes_and_comments() {
    reads("'a `(b ~c ~@d : ~T) @e, f", "'a `(b ~c ~@d : ~T) @e f");
    reads("&x &mut y (&mut z) [a & b]", "(& x) (&mut y) (&mut z) [a & b]");
    reads("a #| b #| c |# |# #;#;d e f ; g\n'#;h i", "a f 'i");
    reads("#[used] (f #reads x ```c ) ``` #?(:turi 1 :tur 2))", "(f ```c ...``` 2)");
    reads(
        "#{IO} @{IO} #s(1) #refine{x : int | (> x 0)}",
        "#fx{IO} #fx{IO} #set{1} #refine{x : int | (> x 0)}",
    );
}

#[test]
fn curly_infix() {
    reads(
        "{} {x} {f x} {a + b + {c * d}} {a + b * c}",
        "() x (f x) (+ a b (* c d)) ($nfx$ a + b * c)",
    );
}

#[test]
fn directives() {
    reads("\u{feff}\r\n#lang turmeric\r\n; note\r\n#mode aot\r\nf(x)", "f (x)");
    reads("#!/usr/bin/env gdtur\n#lang turmeric/neoteric\nf(x)", "(f x)");
    assert_eq!(read(FileId(0), "f x", "A.TUR.SWEET").forms.len(), 1);
}

#[test]
fn neoteric() {
    reads(
        "#lang turmeric/neoteric\nf(a b) f(a)(b) f[x] f{a b} f{a + b} 'g() f (x)",
        "(f a b) ((f a) b) (bracketapply f x) (f a b) (f (+ a b)) '(g) f (x)",
    );
}

#[test]
fn sweet() {
    let sweet = |text: &str, expected| reads(&format!("#lang sweet-exp\n{text}"), expected);
    sweet(
        "defn heal [hp : int] : int\n  if {hp > 90}\n; note\n\n    100\n    {hp + 10}\nmain()",
        "(defn heal [hp : int] : int (if (> hp 90) 100 (+ hp 10))) (main)",
    );
    sweet("f $ g x\nf $ g\nf $ g(x)\nf $ g $ h 1", "(f (g x)) (f (g)) (f (g x)) (f (g (h 1)))");
    sweet("f\n  \\\\\n  \\\\ a b\n    c\n  $ g 1", "(f (do) (do a b c) (g 1))");
    sweet("when $ ok? x\n  go()", "(when (ok? x) (go))");
    sweet("let [a 1\nb 2]\n\tf a\n        g $A", "(let [a 1 b 2] (f a) (g $A))");
    sweet("f #| a\nb |# x \\\ny", "(f x y)");
}

#[test]
fn definitions_after_a_fault_survive() {
    assert_eq!(shown("(defn a []\n  (f (g\n\n(defn b [] 1)"), "(defn a [] (f (g))) (defn b [] 1)");
    assert_eq!(
        shown("(s\n  (defn a []\n    (f \n  (defn b [] 1))"),
        "(s (defn a [] (f)) (defn b [] 1))"
    );
    assert_eq!(shown("(let [x (f] x) y)"), "(let [x (f)] x) y");
    assert_eq!(shown("(f \"a)\n(g \"b\")"), "(f <error>) (g \"b\")");
    assert_eq!(shown("(defn f [x :])"), "(defn f [x : <error>])");
}

#[test]
fn incomplete_input() {
    assert!(["(f", "\"a", "#| a", "[(a) "].into_iter().all(is_incomplete));
    assert!(!["(f)", "a)", "(f]", "; ("].into_iter().any(is_incomplete));
}

#[test]
fn doc_comments() {
    let doc = |text| doc_comment(text, read(FileId(0), text, "").forms.last().unwrap().span);
    assert_eq!(doc("\u{feff};;; One.\r\n;;;\r\n  ;;;   Two.\r\n  (f)").unwrap(), "One.\n\n  Two.");
    assert_eq!(
        doc_comment(":fields (;;; One.\n (a))", Span { start: 19, end: 22, ..Span::default() })
            .unwrap(),
        "One."
    );
    assert_eq!(doc(";;; Far.\n\n(f)"), None);
    assert_eq!(doc(";; Plain.\n(f)"), None);
    assert_eq!(doc(";;; First.\n(f) (g)"), None);
}

#[test]
fn limits_hold_on_a_small_stack() {
    let check = || {
        let deepest = "(".repeat(MAX_NESTING) + &")".repeat(MAX_NESTING);
        reads(&deepest, &deepest);
        let staircase: String = (0..1100).map(|depth| " ".repeat(depth) + "f\n").collect();
        for text in [
            "(".repeat(1_000_000),
            "'".repeat(1_000_000) + "x",
            format!("#lang turmeric/neoteric\nf{}", "()".repeat(100_000)),
            format!("#lang sweet-exp\n{}", "f $ ".repeat(100_000)),
            format!("#lang sweet-exp\n{staircase}"),
        ] {
            let report = report(&text);
            assert!(report.contains("nested more than 1000") && report.len() < 1000, "{report}");
        }
        assert!(report(&" ".repeat(MAX_SOURCE_BYTES + 1)).contains("larger than 16 MiB"));
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn bracket_faults() {
    refused(
        &["(defn a []\n  (f (g 1)\n  (h))\n", "(f))", "(let [x 1) x)", "(f #;)", "é \"a\n"],
        expect![[r#"
            error: this `(` is never closed
             --> test.tur:2:3
              |
            2 |   (f (g 1)
              |   ^
              |
              = help: add `)` where the form ends
            error: this `)` has nothing to close
             --> test.tur:1:4
              |
            1 | (f))
              |    ^
              |
              = help: remove it, or look above for a form that closes too early
            error: expected `]`, found `)`
             --> test.tur:1:10
              |
            1 | (let [x 1) x)
              |          ^
              |
            note: this is still open
             --> test.tur:1:6
              |
            1 | (let [x 1) x)
              |      -
            error: expected a form after `#;`
             --> test.tur:1:4
              |
            1 | (f #;)
              |    ^^
            error: this string is never closed
             --> test.tur:1:3
              |
            1 | é "a
              |   ^^
              |
              = help: end it with `"`
        "#]],
    );
}

#[test]
fn literal_faults() {
    refused(
        &[
            "12px 1_000",
            "128i8",
            r#""a\qb" "\xff""#,
            r"#\spcae",
            "#mop{}",
            "#map{k 1} #map{:k}",
            "$\"a b\".x",
            "# a",
        ],
        expect![[r#"
            error: `12px` is not a number
             --> test.tur:1:1
              |
            1 | 12px 1_000
              | ^^^^
              |
              = help: numbers look like `42`, `0xFF`, `0b101`, `2.5`, `1e-3` or `7u8`; names cannot start with a digit
            error: `1_000` is not a number
             --> test.tur:1:6
              |
            1 | 12px 1_000
              |      ^^^^^
              |
              = help: write the digits without separators
            error: `128i8` is out of range
             --> test.tur:1:1
              |
            1 | 128i8
              | ^^^^^
              |
              = help: its type holds -128 to 127
            error: `\q` does not start a valid escape
             --> test.tur:1:3
              |
            1 | "a\qb" "\xff"
              |   ^^
              |
              = help: for a backslash itself, write `\\`
            error: the escapes in this string do not make valid UTF-8
             --> test.tur:1:8
              |
            1 | "a\qb" "\xff"
              |        ^^^^^^
              |
              = help: write a character above `\x7f` by its code point, as in `\u{e9}`
            error: `#\spcae` is not a character
             --> test.tur:1:1
              |
            1 | #\spcae
              | ^^^^^^^
              |
              = help: did you mean `#\space`?
            error: `#mop{` does not start a known literal
             --> test.tur:1:1
              |
            1 | #mop{}
              | ^^^^^^
              |
              = help: did you mean `#map{`?
            error: a key of `#map{...}` must be a keyword, string or integer literal
             --> test.tur:1:6
              |
            1 | #map{k 1} #map{:k}
              |      ^
              |
              = help: for computed keys, write `(hamt-of key value ...)`
            error: this key has no value
             --> test.tur:1:16
              |
            1 | #map{k 1} #map{:k}
              |                ^^
            error: a dotted path cannot start with a quoted node path
             --> test.tur:1:1
              |
            1 | $"a b".x
              | ^^^^^^
              |
              = help: write `(.x $"a b")`
            error: `#` has no meaning
             --> test.tur:1:1
              |
            1 | # a
              | ^^^
              |
              = help: a comment starts with `;`
        "#]],
    );
}

#[test]
fn directive_faults() {
    refused(
        &["; a\n#lang turmeric", "#lang r7rs", "#lang a b", "#lang sweet-exp\n(f $ x)"],
        expect![[r#"
            error: `#lang` must be the first line, even before comments
             --> test.tur:2:1
              |
            2 | #lang turmeric
              | ^^^^^^^^^^^^^^
            error: the language `r7rs` is not supported
             --> test.tur:1:1
              |
            1 | #lang r7rs
              | ^^^^^^^^^^
              |
              = help: use `turmeric`, `turmeric/neoteric` or `turmeric/sweet`
            error: `#lang` takes one name, such as `turmeric/sweet`
             --> test.tur:1:1
              |
            1 | #lang a b
              | ^^^^^^^^^
            error: `$` has no meaning inside brackets
             --> test.tur:2:4
              |
            2 | (f $ x)
              |    ^
              |
              = help: write the call as `f(x)`
        "#]],
    );
}

#[test]
fn a_huge_line_is_cut_and_keeps_its_column() {
    let report = report(&format!("{0}){0}", "é ".repeat(50_000)));
    assert!(report.contains("test.tur:1:100001") && report.len() < 700, "{report}");
}

#[test]
fn a_quoted_block_of_c_prints_apart_from_its_backtick() {
    reads("` ```c return 1; ```", "(quasiquote ```c ...```)");
}

#[test]
fn an_extra_closer_is_blamed_on_its_own_line() {
    let blamed = |text: &str| {
        let parsed = turmeric_syntax::read(Default::default(), text, "a.tur");
        let [fault] = &parsed.diagnostics[..] else { panic!("{:?}", parsed.diagnostics) };
        (text[..fault.span.start as usize].lines().count(), parsed.forms.len())
    };
    assert_eq!(blamed("(defn f []\n  (when a\n    (b))\n    (c))\n  (d))\n(defn g [] 1)"), (3, 2));
    assert_eq!(blamed("(class\n  (defn f []\n    (b)))\n\n  (defn g []\n    (c)))"), (3, 1));
    assert_eq!(blamed("(print (+ 1)\n          2))"), (1, 1));
    assert_eq!(blamed("(defn f []\n  (cond\n    (a)\n      (b)))\n(defn g []\n  (c)))"), (6, 2));
}
