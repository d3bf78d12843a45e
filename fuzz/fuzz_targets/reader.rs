//! Any text is read to forms and faults that lie within it, and what was read prints as itself.
#![no_main]

use turmeric_syntax::{FileId, Form, SourceFile, SourceMap, is_incomplete, read, tokenize};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut end = 0;
    for token in tokenize(text) {
        assert!(end <= token.start && !token.text(text).is_empty());
        end = token.end;
    }
    let mut files = SourceMap::default();
    let parsed = read(files.add(SourceFile::new("fuzz.tur", text)), text, "");
    for fault in &parsed.diagnostics {
        assert!(text.get(fault.span.range()).is_some());
        assert!(fault.render(&files, false).contains("fuzz.tur:"));
    }
    let mut pending: Vec<&Form> = parsed.forms.iter().collect();
    while let Some(form) = pending.pop() {
        assert!(text.get(form.span.range()).is_some());
        pending.extend(form.children());
    }
    if parsed.diagnostics.is_empty() {
        assert!(!is_incomplete(text));
        for printed in parsed.forms.iter().map(Form::to_string) {
            // Sugar can make forms that the plain dialect refuses, such as a deeper nest.
            let again = read(FileId(0), &printed, "");
            if let ([form], []) = (&again.forms[..], &again.diagnostics[..]) {
                assert_eq!(form.to_string(), printed);
            }
        }
    }
});
