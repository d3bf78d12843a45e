//! `docs/limits.md`: its table holds the code's own values, and input past them is refused briefly,
//! also on the smallest stack that the engine calls us on.

use std::collections::BTreeMap;
use std::path::Path;

use turmeric_compiler::{Compiler, Options, Sources, limits};
use turmeric_ide::Document;
use turmeric_syntax::{FileId, MAX_NAME_BYTES, MAX_NESTING, MAX_SOURCE_BYTES};

fn repository_file(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap()
}

/// The value of a constant in a crate that links Godot, and so cannot be linked here.
fn constant_in(path: &str, name: &str) -> usize {
    let text = repository_file(path);
    let (_, rest) = text.split_once(&format!("const {name}: ")).unwrap();
    let written = rest.split(['=', ';']).nth(1).unwrap().replace([' ', '_'], "");
    written.split("<<").map(|number| number.parse().unwrap()).reduce(|a: usize, b| a << b).unwrap()
}

#[test]
fn the_table_holds_the_values_in_the_code() {
    let page = repository_file("docs/limits.md");
    let stated = page.lines().filter(|line| line.starts_with('|')).skip(2).map(|line| {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        let (number, unit) = cells[2].split_once(' ').unwrap_or((cells[2], ""));
        let power = ["", "KiB", "MiB", "GiB"].iter().position(|known| *known == unit).unwrap();
        (cells[1], number.replace(',', "").parse::<usize>().unwrap() << (10 * power))
    });
    let addon = |file, name| constant_in(&format!("crates/{file}"), name);
    let actual = [
        ("Source size", MAX_SOURCE_BYTES),
        ("Nesting", MAX_NESTING),
        ("Name length", MAX_NAME_BYTES),
        ("Expression depth", limits::EXPRESSION_DEPTH),
        ("Parameters or fields", limits::PARAMETERS),
        ("Variants of a recursive type", turmeric_bytecode::MAX_VARIANTS),
        ("Type size", limits::TYPE_SIZE as usize),
        ("Import depth", limits::IMPORT_DEPTH),
        ("Macro depth", limits::MACRO_DEPTH),
        ("Macro output", turmeric_macros::MAX_FORMS),
        ("Macro steps", turmeric_macros::MAX_STEPS),
        ("Macro call depth", turmeric_macros::MAX_DEPTH),
        ("Compile-time steps", limits::STEPS),
        ("Compile-time steps per byte", limits::STEPS_PER_BYTE),
        ("Checker's stack", limits::CHECK_STACK_BYTES),
        ("Match steps", limits::MATCH_STEPS),
        ("Instance depth", limits::INSTANCE_DEPTH as usize),
        ("Specialisation depth", turmeric_codegen::MAX_SPECIALISATION_DEPTH as usize),
        ("Specialised code", turmeric_codegen::MAX_SPECIALISED_EXPRESSIONS),
        ("Values in a function", turmeric_bytecode::MAX_REGISTERS),
        ("Diagnostics", limits::DIAGNOSTICS),
        ("Call depth", turmeric_runtime::STACK_BYTES),
        ("Allocation size", turmeric_runtime::MAX_ALLOCATION_BYTES),
        ("Loop over a Variant", addon("godot-host/src/operations/containers.rs", "MAX_ELEMENTS")),
        ("Inheritance depth", turmeric_engine_api::MAX_INHERITANCE_DEPTH),
        ("Depth of stored data", turmeric_data::limits::DEPTH),
        ("Depth of JSON", turmeric_data::limits::JSON_DEPTH),
        ("Values in stored data", turmeric_data::limits::VALUES),
        ("Text in stored data", turmeric_data::limits::TEXT_BYTES),
        ("Types in a stored type", limits::STORED_TYPES),
        ("Note size", constant_in("crates/rfnote/src/layout.rs", "MAX_FILE_SIZE")),
    ];
    assert_eq!(BTreeMap::from_iter(stated), BTreeMap::from(actual));
}

/// `shared.tur` is a module, and any other file loads one with a longer name.
struct Files;

impl Sources for Files {
    fn read(&self, path: &str) -> Result<String, String> {
        Ok(match path {
            "shared.tur" => {
                "(defmodule shared (export greet) (defn greet [n] (print \"hi \" n)))".into()
            }
            _ => format!("(load \"a{path}\")"),
        })
    }
}

fn on_small_stack(work: impl FnOnce(&mut Compiler) + Send) {
    let work = || work(&mut Compiler::new(Options::default()));
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(1 << 20).spawn_scoped(scope, work).unwrap();
    });
}

/// `count` copies of a template, with `{n}` counting from 0 and `{next}` from 1.
fn numbered(count: usize, template: &str) -> String {
    let copy =
        |n: usize| template.replace("{n}", &n.to_string()).replace("{next}", &(n + 1).to_string());
    (0..count).map(copy).collect::<Vec<_>>().join(" ")
}

fn nest(depth: usize, open: &str, inner: &str, close: &str) -> String {
    open.repeat(depth) + inner + &close.repeat(depth)
}

#[track_caller]
fn assert_accepted(compiler: &mut Compiler, text: &str) {
    let outcome = compiler.compile_program(&Files, "main.tur", text);
    assert_eq!(outcome.diagnostics, []);
    turmeric_bytecode::verify(&outcome.value.unwrap().unit).unwrap();
}

fn assert_refused(text: &str, cause: &str) {
    on_small_stack(|compiler| {
        let outcome = compiler.compile_program(&Files, "main.tur", text);
        let said = outcome.diagnostics.iter().map(|fault| fault.render(compiler.files(), false));
        let said: String = said.collect();
        assert!(outcome.value.is_none() && said.contains(cause), "not for `{cause}`:\n{said}");
        assert!(said.contains(".tur:1:") && said.len() < 2000, "{said}");
        // An editor goes on with the same compiler.
        assert_accepted(compiler, "(import shared) (shared/greet (max 1 2))");
    });
}

/// Asks all that an editor can, at the middle of a text.
fn ask_everything(text: &str) -> Option<turmeric_ide::Meaning> {
    let compiler =
        &mut Compiler::new(Options { platform: &turmeric_godot_types::Godot, debug: false });
    let middle = text.find("middle").unwrap_or(text.len() / 2);
    let _ = turmeric_syntax::format(FileId(0), text, "");
    turmeric_syntax::indent(text, middle, "");
    turmeric_syntax::reindent(text, 0..=1, "");
    turmeric_ide::outline(text, "");
    turmeric_ide::highlight(text);
    turmeric_godot_types::script_header("main.tur", text);
    let mut document =
        Document { compiler, survey: &Default::default(), sources: &Files, path: "main.tur", text };
    document.diagnostics();
    document.complete(middle);
    document.signature(middle);
    let meaning = document.look_up(middle)?;
    assert_eq!(document.rename(&meaning, "centre"), Ok(document.references(&meaning)));
    Some(meaning)
}

#[test]
fn text_that_is_too_large_or_deep_is_refused() {
    assert_refused(&" ".repeat(MAX_SOURCE_BYTES + 1), "larger than 16 MiB");
    assert_refused(&format!("(println a{})", ".b".repeat(100_000)), "more than 1000 bytes long");
    assert_refused(&format!("{}{}", " ".repeat(500_000), "9".repeat(500_000)), "is out of range");
    for text in ["(".repeat(1_000_000), "'".repeat(100_000) + "a", nest(1001, "[", "", "]")] {
        assert_refused(&text, "nested more than 1000 levels");
        on_small_stack(|_| assert!(ask_everything(&text).is_none()));
    }
    let wide = nest(150, "(f ", &"a\n".repeat(80_000), ")");
    let refusal = turmeric_syntax::format(FileId(0), &wide, "").unwrap_err();
    assert_eq!(refusal[0].message, "formatted, this file would be larger than 16 MiB");
}

#[test]
fn the_deepest_text_works_on_a_small_stack() {
    let depth = MAX_NESTING - 2;
    for body in [
        nest(depth, "(+ 1 ", "middle", ")"),
        nest(depth, "(do ", "middle", ")"),
        format!("(+ middle {})", "1 ".repeat(4990)),
    ] {
        let text = format!("(defn deep [middle : int] {body})");
        on_small_stack(|compiler| {
            assert_accepted(compiler, &text);
            assert!(ask_everything(&text).is_some());
            // This one is kept, and is dropped with the compiler.
            assert!(compiler.compile_entry(&Files, &text).value.is_some());
        });
    }
}

#[test]
fn chains_are_as_deep_as_all_their_links() {
    let links = format!("{})", " 1".repeat(3000));
    assert_refused(&nest(2, "(+ ", "1", &links), "more than 5000 deep");
    assert_refused("(load \"a.tur\")", "only 256 deep");
    let params = numbered(limits::PARAMETERS + 1, "p{n}");
    assert_refused(&format!("(defn f [{params}] 1)"), "more than 2047 parameters");
}

#[test]
fn the_most_parameters_can_be_passed() {
    let typed = |count| numbered(count, "p{n} : int");
    let (params, args) = (typed(limits::PARAMETERS), numbered(limits::PARAMETERS - 1, "p{n}"));
    let function = format!("(defn f [{params}] : int (if (= p0 0) 0 (+ 1 (f (- p0 1) {args}))))");
    let call = format!("(f (rand-die 6) {})", "1 ".repeat(limits::PARAMETERS - 1));
    on_small_stack(|compiler| assert_accepted(compiler, &format!("{function} {call}")));

    let effect = |count| {
        let (params, args, names) = (typed(count), "1 ".repeat(count), numbered(count, "p{n}"));
        format!(
            "(defeffect Ask [{params}] : int) \
             (defn ask [n : int] : int (if (= n 0) (perform (Ask {args})) (* 2 (ask (- n 1))))) \
             (handle (ask (rand-die 6)) (Ask [{names}] k) (resume k p0))"
        )
    };
    on_small_stack(|compiler| assert_accepted(compiler, &effect(limits::PARAMETERS - 2)));
    assert_refused(&effect(limits::PARAMETERS - 1), "this effect passes more than 2045");
}

#[test]
fn types_that_double_are_refused() {
    let doubling = numbered(60, "x{next} (pair x{n} x{n})");
    assert_refused(&format!("(let [x0 1 {doubling}] 1)"), "more than 10000 parts");
    // Here each type is small when it is learnt.
    let (params, body) =
        (numbered(61, "x{n}"), numbered(60, "(same? x{n} (pair x{next} x{next}))"));
    assert_refused(&format!("(fn [{params}] {body})"), "more than 10000 parts");
}

#[test]
fn work_that_doubles_is_refused() {
    let classes = numbered(60, "(defclass C{next} [a] [(C{n} a) (C{n} a)])");
    let text = format!("(defclass C0 [a]) {classes} (defn f [^C60 A] [x : A] (println x))");
    assert_refused(&text, "takes more than");
    assert_refused("(defn f [(x : int (+ (f) (f)))] : int x)", "takes more than");
}

#[test]
fn generics_that_branch_are_refused() {
    let padding = "x ".repeat(200);
    let each =
        format!("(defn f{{next}} [A] [x : A] : int {padding} (+ (f{{n}} (Some x)) (f{{n}} [x])))");
    let text = format!("(defn f0 [A] [x : A] : int 1) {} (f50 1)", numbered(50, &each));
    assert_refused(&text, "more than 500000 expressions");
}

#[test]
fn code_that_would_be_quadratic_is_refused() {
    let (held, ways_out) =
        (numbered(2000, "s{n} (str x)"), numbered(2000, "(when (= x {n}) (return nil))"));
    let body = format!("(let [{held}] {ways_out} (println [{}]))", numbered(2000, "s{n}"));
    assert_refused(&format!("(defn f [x : int] {body}) (f (rand-die 6))"), "too many references");
    let group = numbered(3000, "f{n} (fn [] : int (+ 1 (f{next})))");
    assert_refused(&format!("(letrec [{group} f3000 (fn [] : int (f0))] (f0))"), "too much code");
}

/// The steps allowed grow in line with the text, so these fail if their checking is quadratic.
#[test]
fn wide_programs_are_accepted() {
    let count = 4000;
    let programs = [
        format!(
            "(defn f [x : int] (match x {} _ 0)) (f (rand-die 6))",
            numbered(count, "{n}0 {n}")
        ),
        format!("(let [x0 (rand-die 6) {}] x{count})", numbered(count, "x{next} (* x{n} 3)")),
        format!(
            "(defdata D {}) (defn f [d : D] (match d {}))",
            numbered(count, "(V{n})"),
            numbered(count, "(V{n}) {n}")
        ),
        numbered(
            count,
            "(defstruct S{next} [a : S{n}]) (definstance Hash [S{next}] (hash [s] (hash s.a)))",
        ) + "(defalias S0 int)",
        format!(
            "(defstruct Wide [{}]) (derive Wide Eq Ord Hash Show)",
            numbered(400, "a{n} : int")
        ),
        format!("(defdata Many {}) (derive Many Eq Ord)", numbered(600, "(V{n} int)")),
        format!(
            "(defstruct E0 []) {} (default-of E60)",
            numbered(60, "(defstruct E{next} [a : E{n} b : E{n}])")
        ),
    ];
    on_small_stack(|compiler| programs.iter().for_each(|text| assert_accepted(compiler, text)));
}
