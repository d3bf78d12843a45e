//! Completion and call hints.
//!
//! The editor takes a word to end at any punctuation but a slash, and puts an option in place of
//! just that word. So options are matched here against all of `move-and-s`, and cut down to suit.

use godot::classes::script_language_extension::{CodeCompletionKind, CodeCompletionLocation};
use godot::classes::{Input, InputMap};
use godot::global::Error;
use godot::prelude::*;
use turmeric_ide::{Completion, Completions, Origin, Signature, SymbolKind};
use turmeric_syntax::is_symbol_char;

use super::questions::{CARET, ask, take_caret};

pub fn complete(code: &GString, path: &GString, owner: Option<Gd<Object>>) -> VarDictionary {
    let (text, caret) = take_caret(code);
    let before = &text[..caret];
    let word = word_start(before);
    let is_forced = is_asked_for_by_key();
    // A space or a bracket asks only for the call hint.
    let is_wanted = is_forced
        || before.ends_with(is_symbol_char) && !before.ends_with(" -")
        || before.ends_with(':')
        || before.ends_with(": ");
    let (found, signature) = ask(path, &text, |document| {
        let found = is_wanted
            .then(|| node_paths(before, owner).unwrap_or_else(|| document.complete(caret)));
        (found.unwrap_or_default(), document.signature(caret))
    })
    .unwrap_or_default();

    let start = found.replace.start;
    let (qualifier, settled) = (&before[word.min(start)..start], &before[start..word.max(start)]);
    let options = found.items.iter().filter_map(|item| {
        let rest = item
            .name
            .strip_prefix(settled)
            .filter(|rest| resembles(rest, &before[word.max(start)..]))?;
        Some(option(item, &format!("{qualifier}{}", item.name), &format!("{qualifier}{rest}")))
    });
    answer(options.collect(), signature, is_forced)
}

/// As [`complete`], for a caller that is not the editor: each option inserts a whole name.
pub fn complete_whole_names(code: &GString, path: &GString) -> VarDictionary {
    let (text, caret) = take_caret(code);
    let (found, signature) =
        ask(path, &text, |document| (document.complete(caret), document.signature(caret)))
            .unwrap_or_default();
    let fitting =
        found.items.iter().filter(|item| item.name.starts_with(&text[found.replace.clone()]));
    answer(fitting.map(|item| option(item, &item.name, &item.name)).collect(), signature, false)
}

/// Where the word that a text ends in starts, as the editor sees it.
pub fn word_start(text: &str) -> usize {
    text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '/').len()
}

fn is_asked_for_by_key() -> bool {
    const ACTION: &str = "ui_text_completion_query";
    InputMap::singleton().has_action(ACTION) && Input::singleton().is_action_pressed(ACTION)
}

/// Whether the letters typed come in the name, in order. The editor ranks what passes.
fn resembles(name: &str, typed: &str) -> bool {
    let mut letters = name.chars();
    typed.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}

/// After `$` or `%`, the nodes of the open scene, as the script's node reaches them.
fn node_paths(before: &str, owner: Option<Gd<Object>>) -> Option<Completions> {
    let start = before.trim_end_matches(is_symbol_char).len();
    let typed = Some(&before[start..])
        .filter(|typed| typed.starts_with(['$', '%']) && !typed.contains('.'))?;
    let node = owner?.try_cast::<Node>().ok()?;
    let is_unique = typed.starts_with('%');
    let top = node.get_owner().filter(|_| is_unique).unwrap_or(node);
    let items = top
        .find_children("*")
        .iter_shared()
        .filter_map(|child| {
            let name = match is_unique {
                true => child.is_unique_name_in_owner().then(|| child.get_name().to_string())?,
                false => top.get_path_to(&child).to_string(),
            };
            let name = if name.chars().all(is_symbol_char) { name } else { format!("{name:?}") };
            Some(Completion {
                name,
                kind: SymbolKind::Field,
                detail: child.get_class().to_string(),
                origin: Origin::Own,
            })
        })
        .collect();
    Some(Completions { replace: start + 1..before.len(), items })
}

fn option(item: &Completion, display: &str, insert: &str) -> Variant {
    let kind = match item.kind {
        SymbolKind::Local | SymbolKind::Global => CodeCompletionKind::VARIABLE,
        SymbolKind::Function | SymbolKind::Method | SymbolKind::Constructor => {
            CodeCompletionKind::FUNCTION
        }
        SymbolKind::Constant => CodeCompletionKind::CONSTANT,
        SymbolKind::Field => CodeCompletionKind::MEMBER,
        SymbolKind::Signal | SymbolKind::Effect => CodeCompletionKind::SIGNAL,
        SymbolKind::Type | SymbolKind::Class => CodeCompletionKind::CLASS,
        SymbolKind::Macro => CodeCompletionKind::PLAIN_TEXT,
    };
    let location = match item.origin {
        Origin::Local => CodeCompletionLocation::LOCAL,
        Origin::Own => CodeCompletionLocation::PARENT_MASK,
        Origin::Language => CodeCompletionLocation::OTHER_USER_CODE,
        Origin::Engine => CodeCompletionLocation::OTHER,
    };
    let option: VarDictionary = vdict! {
        "kind" => kind.ord(),
        "display" => display,
        "insert_text" => insert,
        "font_color" => Color::WHITE,
        "icon" => &Variant::nil(),
        "default_value" => &Variant::nil(),
        "location" => location.ord(),
    };
    option.to_variant()
}

fn answer(options: VarArray, signature: Option<Signature>, is_forced: bool) -> VarDictionary {
    let hint = signature.map(call_hint).unwrap_or_default();
    vdict! { "result" => Error::OK.ord(), "force" => is_forced, "call_hint" => hint.as_str(), "options" => &options }
}

/// The editor underlines what stands between two carets.
fn call_hint(Signature { mut label, parameters, active, .. }: Signature) -> String {
    if let Some(range) = active.map(|index| &parameters[index]) {
        label.insert(range.end, CARET);
        label.insert(range.start, CARET);
    }
    label
}
