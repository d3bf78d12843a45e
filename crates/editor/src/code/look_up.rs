//! Where Ctrl-click leads, and what the tooltip over a name says.

use godot::classes::Script;
use godot::classes::script_language_extension::LookupResultType;
use godot::global::Error;
use godot::prelude::*;
use turmeric_godot_host::language;
use turmeric_ide::{Meaning, SymbolKind};

use super::documentation::{markup, verbatim};
use super::questions::{ask, take_caret};

/// The editor's own idea of the word stops at a dash, so only the caret is used.
pub fn look_up(code: &GString, path: &GString) -> VarDictionary {
    let (text, caret) = take_caret(code);
    match ask(path, &text, |document| document.look_up(caret)).flatten() {
        Some(meaning) if meaning.engine_class.is_some() && meaning.definition.is_none() => {
            in_engine_help(&meaning)
        }
        Some(meaning) => in_source(&meaning, path),
        None => {
            vdict! { "result" => Error::ERR_CANT_RESOLVE.ord(), "type" => LookupResultType::SCRIPT_LOCATION.ord() }
        }
    }
}

fn in_engine_help(meaning: &Meaning) -> VarDictionary {
    let kind = match meaning.kind {
        SymbolKind::Function | SymbolKind::Method if meaning.name != "new" => {
            LookupResultType::CLASS_METHOD
        }
        SymbolKind::Field => LookupResultType::CLASS_PROPERTY,
        SymbolKind::Signal => LookupResultType::CLASS_SIGNAL,
        SymbolKind::Constant => LookupResultType::CLASS_CONSTANT,
        _ => LookupResultType::CLASS,
    };
    vdict! {
        "result" => Error::OK.ord(),
        "type" => kind.ord(),
        "class_name" => meaning.engine_class.as_deref().unwrap_or_default(),
        "class_member" => meaning.name.replace('-', "_").as_str(),
    }
}

/// Only what the editor takes for a local can bring its own description.
fn in_source(meaning: &Meaning, edited: &GString) -> VarDictionary {
    let kind = match meaning.kind {
        SymbolKind::Local | SymbolKind::Global | SymbolKind::Field => {
            LookupResultType::LOCAL_VARIABLE
        }
        _ => LookupResultType::LOCAL_CONSTANT,
    };
    let doc = markup(meaning.doc.as_deref().unwrap_or_default());
    let mut answer: VarDictionary = vdict! {
        "result" => Error::OK.ord(),
        "type" => kind.ord(),
        "description" => format!("{}\n{doc}", verbatim(&meaning.declaration)).trim_end(),
    };
    if let Some(place) = meaning.definition.as_ref().filter(|place| !place.is_library()) {
        answer.set("location", place.file.line(place.range.start as u32));
        if place.file.path != language::name_for_path(&edited.to_string())
            && let Ok(other) = try_load::<Script>(place.file.path.as_str())
        {
            answer.set("script", &other);
        }
    }
    answer
}
