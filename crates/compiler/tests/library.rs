//! The standard library: every definition checks, and its reference page is current.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use turmeric_compiler::{Compiler, Options};
use turmeric_syntax::{FileId, Form, FormKind, doc_comment, read};

/// The library's files, in the order of the reference page.
const FILES: &[&str] = &[
    "print",
    "inspect",
    "string",
    "char",
    "math",
    "random",
    "option",
    "result",
    "collections",
    "vec",
    "transform",
    "sort",
    "mutmap",
    "pqueue",
    "map",
    "set",
    "list",
    "tuple",
    "classes",
    "derive",
    "data",
    "panic",
    "gen",
    "seq",
    "control",
    "functions",
    "functor",
    "either",
    "ownership",
    "ref",
    "range",
    "rational",
    "complex",
    "cstr",
];

const PREAMBLE: &str = "\
# Library reference

Everything here is in scope in every script, and a script's own names win over it. `std/name` always
means the library's `name`. Capital letters are type variables.

This page is generated from the `;;;` comments in `std/` by
`UPDATE_EXPECT=1 cargo test -p turmeric-compiler --test library`.
";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[test]
fn every_definition_checks() {
    let mut compiler = Compiler::new(Options::default());
    let faults = compiler.check_library();
    let report: String = faults.iter().map(|fault| fault.render(compiler.files(), false)).collect();
    assert!(faults.is_empty(), "{report}");
}

#[test]
fn the_reference_covers_every_file() {
    for entry in fs::read_dir(root().join("std")).unwrap() {
        let path = entry.unwrap().path();
        let listed = FILES.iter().any(|name| path.ends_with(format!("{name}.tur")));
        assert!(listed || path.is_dir(), "add {} to FILES", path.display());
    }
}

#[test]
fn the_reference_is_current() {
    let (titles, sections): (Vec<_>, String) = FILES.iter().map(|name| section(name)).unzip();
    let link = |title: &String| format!("[{title}](#{})", anchor(title));
    let contents = titles.iter().map(link).collect::<Vec<_>>().join(" ·\n");
    expect_file![root().join("docs/library.md")]
        .assert_eq(&format!("{PREAMBLE}\n{contents}\n{sections}"));
}

fn anchor(title: &str) -> String {
    title.to_lowercase().replace([',', '\''], "").replace(' ', "-")
}

/// The title of one file, which is the first line of its opening comment, and its part of the page.
fn section(name: &str) -> (String, String) {
    let text = fs::read_to_string(root().join(format!("std/{name}.tur"))).unwrap();
    let opening: Vec<&str> = text.lines().map_while(|line| line.strip_prefix(";;")).collect();
    let opening: String = opening.iter().map(|line| format!("{}\n", line.trim())).collect();
    let mut page = format!("\n## {opening}\n| Definition | Meaning |\n|---|---|\n");
    for form in read(FileId(0), &text, name).forms {
        let Some(signature) = signature(&form) else { continue };
        let meaning = doc_comment(&text, form.span)
            .unwrap_or_else(|| panic!("{signature} in std/{name}.tur lacks a `;;;` comment"));
        page += &format!("| {signature} | {} |\n", meaning.replace('\n', " "));
    }
    (opening.lines().next().unwrap().into(), page)
}

/// How the page shows a public definition.
fn signature(form: &Form) -> Option<String> {
    let (head, parts) = form.as_call()?;
    let is_mark = |part: &&Form| part.as_symbol().is_some_and(|name| name.starts_with('^'));
    let marks: Vec<&Form> = parts.iter().take_while(is_mark).collect();
    let (name, rest) = parts[marks.len()..].split_first()?;
    if marks.iter().any(|mark| mark.is_symbol("^private")) {
        return None;
    }
    let applied = || match rest.first().and_then(Form::as_vector) {
        Some(variables) if variables.iter().all(|part| part.as_symbol().is_some()) => {
            call(name, variables)
        }
        _ => name.to_string(),
    };
    let members = |shown: fn(&Form) -> Option<String>| -> String {
        rest.iter().filter_map(shown).map(|member| format!("<br>{member}")).collect()
    };
    Some(match head.as_str() {
        "defn" | "defnative" | "defintrinsic" => function(name, rest)?,
        "defmacro" | "defmacro*" => format!("macro `{}`", call(name, rest.first()?.children())),
        "defprimitive" | "defopaque" => format!("type `{}`", applied()),
        "defstruct" => format!("struct `{}`", applied()),
        "defdata" => {
            let variants = members(|part| part.as_list().map(|_| format!("`{part}`")));
            format!("sum `{}`{variants}", applied())
        }
        "defclass" => {
            let methods = members(|part| {
                let (name, header) = part.as_list()?.split_first()?;
                function(name, header)
            });
            format!("class `{}`{methods}", applied())
        }
        _ => return None,
    })
}

/// A function as a call, with its result and the classes that it needs.
fn function(name: &Form, header: &[Form]) -> Option<String> {
    let vectors: Vec<&[Form]> = header.iter().map_while(Form::as_vector).collect();
    let (parameters, generics) = vectors.split_last()?;
    let result = header.iter().find(|part| matches!(part.kind, FormKind::Annotation(_)))?;
    let (mut needs, mut classes) = (vec![], vec![]);
    for part in generics.iter().copied().flatten() {
        match part.as_symbol().map(|name| name.as_str().strip_prefix('^')) {
            // A starred class is the library's own, which a script never has to ask for.
            Some(Some(class)) => classes.extend((!class.ends_with('*')).then_some(class)),
            Some(None) => {
                needs.extend(classes.drain(..).map(|class| format!("`({class} {part})`")))
            }
            None => needs.push(format!("`{part}`")),
        }
    }
    let needs =
        if needs.is_empty() { String::new() } else { format!(" given {}", needs.join(", ")) };
    Some(format!("`{} {result}`{needs}", call(name, parameters)))
}

fn call(name: &Form, arguments: &[Form]) -> String {
    let shown = arguments.iter().filter(|part| !part.is_symbol("^syntax"));
    Form::list([name].into_iter().chain(shown).cloned(), name.span).to_string()
}
