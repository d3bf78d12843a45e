//! What Godot's script editor asks of a language. The crate `editor` answers, in builds that have it.

use std::sync::OnceLock;

use godot::builtin::AnyDictionary;
use godot::global::Error;
use godot::prelude::*;
use turmeric_engine_api::ScriptClass;

/// Each default is the answer of a build without the editor's features.
pub trait Editor: Sync {
    /// A text's errors, with more warnings than the compiler gives.
    fn validate(&self, _source: &GString, _path: &GString) -> Option<VarDictionary> {
        None
    }

    /// For the engine's standard highlighter.
    fn reserved_words(&self) -> PackedStringArray {
        PackedStringArray::new()
    }

    fn is_control_flow(&self, _word: &str) -> bool {
        false
    }

    /// The templates for a script that extends a class.
    fn templates(&self, _class: &str) -> Array<AnyDictionary> {
        Array::new()
    }

    /// The text of a new script.
    fn fill_template(&self, _template: &str, _file: &str, _base: &str) -> String {
        String::new()
    }

    /// The line, from 1, of the function that Godot knows by a name.
    fn find_function(&self, _name: &str, _code: &str) -> Option<u32> {
        None
    }

    /// The text of a signal's handler.
    fn make_function(&self, _name: &str, _arguments: &PackedStringArray) -> String {
        String::new()
    }

    /// The options and the call hint at the caret, U+FFFF.
    fn complete(
        &self,
        _code: &GString,
        _path: &GString,
        _owner: Option<Gd<Object>>,
    ) -> VarDictionary {
        no_completions()
    }

    /// As [`Self::complete`], but each option inserts a whole name.
    fn complete_whole_names(&self, _code: &GString, _path: &GString) -> VarDictionary {
        no_completions()
    }

    /// Where the name at the caret leads.
    fn look_up(&self, _code: &GString, _path: &GString) -> VarDictionary {
        vdict! { "result" => Error::ERR_UNAVAILABLE.ord(), "type" => 0 }
    }

    /// The whole text, with some lines indented.
    fn indent(&self, code: GString, _from_line: i32, _to_line: i32) -> GString {
        code
    }

    /// What a script's page of help is filed under.
    fn documented_name(&self, _class: &ScriptClass, _path: &str) -> String {
        String::new()
    }

    fn documentation(&self, _class: &ScriptClass, _path: &str) -> Array<AnyDictionary> {
        Array::new()
    }
}

fn no_completions() -> VarDictionary {
    vdict! { "result" => Error::OK.ord(), "force" => false, "call_hint" => "", "options" => &VarArray::new() }
}

static EDITOR: OnceLock<&'static dyn Editor> = OnceLock::new();

/// Call it before the language starts.
pub fn install(editor: &'static dyn Editor) {
    EDITOR.get_or_init(|| editor);
}

pub(crate) fn editor() -> &'static dyn Editor {
    struct Absent;

    impl Editor for Absent {}

    EDITOR.get().copied().unwrap_or(&Absent)
}
