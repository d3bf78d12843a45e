//! What holds of the reader and the formatter for any text. Seeded, so every run is the same.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use turmeric_syntax::*;

const ATOMS: &[&str] = &[
    "a",
    "é",
    "+",
    "cond",
    "match",
    "when",
    "defn",
    "fn",
    "let",
    "&",
    "&mut",
    "$",
    "::",
    ":k",
    ":int",
    "1",
    "-2.5",
    "0xFFu8",
    "\"s\"",
    "\"a \n b\"",
    "#\\(",
    "#\\ ",
    "$\"a b\"",
    "```c x ```",
    "#dedent\"\"\"\n a\n \"\"\"",
];
const GAPS: &[&str] = &[
    " ",
    " ",
    " ",
    "",
    "   ",
    ",",
    " , ",
    "\t",
    "\n",
    "\n  ",
    "\n    ",
    "\r\n",
    "\n\n\n\n",
    "\n\t",
    " ; c \n",
    "    ; c\n  ",
    "#| c |#",
    " #| c\n |# ",
];
const PREFIXES: &[&str] = &["'", "`", "~", "~@", "@", "&", ": ", ":", "#;"];
const BRACKETS: &[(&str, &str)] =
    &[("(", ")"), ("(", ")"), ("(", ")"), ("[", "]"), ("{", "}"), ("#set{", "}"), ("#[", "]")];
const HEADERS: &[&str] = &["", "", "\u{feff}", "#lang turmeric/neoteric\n", "#lang sweet-exp\n"];
const FRAGMENTS: &[&str] = &[
    "(", ")", "[", "]", "{", "}", "\"", "\\", "\\\\", "#", "#|", "#map{", "#?(", "#\\", "\\u{",
    "\r", "\u{feff}", "\0", "😀",
];

fn sequence(datum: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (prop::collection::vec((select(GAPS), datum), 0..5), select(GAPS)).prop_map(|(data, end)| {
        data.iter().map(|(gap, datum)| format!("{gap}{datum}")).collect::<String>() + end
    })
}

/// Mostly readable text, spaced in every way.
fn program() -> impl Strategy<Value = String> {
    let datum = select(ATOMS).prop_map(String::from).prop_recursive(4, 40, 4, |inner| {
        prop_oneof![
            4 => (select(BRACKETS), sequence(inner.clone())).prop_map(|((open, close), body)| format!("{open}{body}{close}")),
            1 => (select(PREFIXES), inner).prop_map(|(prefix, datum)| format!("{prefix}{datum}")),
        ]
    });
    (select(HEADERS), sequence(datum)).prop_map(|(header, body)| format!("{header}{body}"))
}

fn rubble() -> impl Strategy<Value = String> {
    let pieces = prop::collection::vec(
        select([ATOMS, GAPS, PREFIXES, FRAGMENTS, FRAGMENTS].concat()),
        0..30,
    );
    (select(HEADERS), pieces).prop_map(|(header, pieces)| header.to_owned() + &pieces.concat())
}

fn meaning(text: &str) -> (Vec<String>, Vec<String>) {
    let parsed = read(FileId(0), text, "");
    (
        parsed.forms.iter().map(Form::to_string).collect(),
        parsed.diagnostics.into_iter().map(|d| d.message).collect(),
    )
}

fn tokens(text: &str) -> Vec<&str> {
    tokenize(text).into_iter().map(|token| token.text(text).trim_end()).collect()
}

fn formats_faithfully(text: &str) -> Result<(), TestCaseError> {
    if let Ok(formatted) = format(FileId(0), text, "") {
        prop_assert_eq!(tokens(&formatted), tokens(text));
        prop_assert_eq!(meaning(&formatted), meaning(text));
        prop_assert_eq!(format(FileId(0), &formatted, ""), Ok(formatted.clone()));
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: std::env::var("PROPTEST_CASES").map_or(2000, |cases| cases.parse().unwrap()),
        ..ProptestConfig::default()
    })]

    #[test]
    fn formatting_keeps_tokens_and_meaning_and_is_stable(text in program()) {
        formats_faithfully(&text)?;
    }

    #[test]
    fn any_text_gets_located_diagnostics(text in rubble()) {
        let mut files = SourceMap::default();
        let file = files.add(SourceFile::new("test.tur", &*text));
        for diagnostic in read(file, &text, "").diagnostics {
            prop_assert!(text.get(diagnostic.span.range()).is_some());
            prop_assert!(diagnostic.render(&files, false).contains("test.tur:"));
        }
        prop_assert!(indent(&text, text.len(), "").is_none_or(|column| column <= text.len() + 4));
        formats_faithfully(&text)?;
    }
}
