//! Formatting keeps every token and the meaning, and changes nothing the second time.
#![no_main]

use turmeric_syntax::{FileId, Form, format, indent, read, reindent, tokenize};

fn tokens(text: &str) -> Vec<&str> {
    tokenize(text).into_iter().map(|token| token.text(text).trim_end()).collect()
}

fn meaning(text: &str) -> Vec<String> {
    read(FileId(0), text, "").forms.iter().map(Form::to_string).collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Editors ask these two of broken text as well.
    indent(text, text.len(), "");
    let reindented = reindent(text, 0..=usize::MAX, "");
    assert_eq!(reindented.matches('\n').count(), text.matches('\n').count());

    let Ok(formatted) = format(FileId(0), text, "") else { return };
    assert_eq!(tokens(&formatted), tokens(text));
    assert_eq!(meaning(&formatted), meaning(text));
    assert_eq!(format(FileId(0), &formatted, "").as_ref(), Ok(&formatted));
});
