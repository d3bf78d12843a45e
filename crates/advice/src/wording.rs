//! Parts of messages.

use turmeric_syntax::Diagnostic;

/// Ends a warning with the name that was probably meant, or else with other advice.
pub(crate) fn advising<S: AsRef<str>>(
    warning: Diagnostic,
    written: &str,
    candidates: impl IntoIterator<Item = S>,
    otherwise: impl Into<String>,
) -> Diagnostic {
    warning.with_help(otherwise).suggesting(written, candidates)
}

/// The first few of some names, for a message.
pub(crate) fn listing<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const SHOWN: usize = 6;
    let mut names =
        Vec::from_iter(names.into_iter().take(SHOWN + 1).map(|it| format!("`{}`", it.as_ref())));
    match names.len() {
        0 => return "none".into(),
        1 => return names.remove(0),
        count if count > SHOWN => names[SHOWN] = "more".into(),
        _ => {}
    }
    let last = names.pop().unwrap_or_default();
    format!("{} and {last}", names.join(", "))
}

/// Messages say "a `Type`" of any type. This makes it "an `Area2D`".
pub(crate) fn with_articles(mut warning: Diagnostic) -> Diagnostic {
    for text in warning.help.iter_mut().chain([&mut warning.message]) {
        for vowel in "AEIOi".chars() {
            *text = text.replace(&format!(" a `{vowel}"), &format!(" an `{vowel}"));
        }
    }
    warning
}

/// Says what an object is, given the title of its class: a script with no name goes by its file's.
pub(crate) fn being(title: &str) -> String {
    format!("{} `{title}`", if title.contains('.') { "has the script" } else { "is a" })
}

/// Whether a method is named as the handlers of signals are.
pub(crate) fn is_handler(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    name.starts_with("on-") || name.starts_with("on_")
}
