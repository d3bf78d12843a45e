//! What only Godot's editor uses: the script editor's features, the inspector, the REPL's panel and
//! the export plugin. A minimal build leaves it out.
//!
//! The engine starts each plugin by itself.

#![forbid(unsafe_code)]

mod code;
mod export;
mod inspector;
mod outside_edits;
mod project;
mod repl;
mod signals;
mod tree;

use godot::builtin::AnyDictionary;
use godot::prelude::*;
use turmeric_engine_api::ScriptClass;
use turmeric_extension::editing::{self, Editor};

/// Has the language answer the script editor. Call it before the language starts.
pub fn install() {
    editing::install(&Features);
}

struct Features;

impl Editor for Features {
    fn validate(&self, source: &GString, path: &GString) -> Option<VarDictionary> {
        Some(project::validate(source, path))
    }

    fn reserved_words(&self) -> PackedStringArray {
        code::reserved_words()
    }

    fn is_control_flow(&self, word: &str) -> bool {
        code::is_control_flow(word)
    }

    fn templates(&self, class: &str) -> Array<AnyDictionary> {
        code::templates(class)
    }

    fn fill_template(&self, template: &str, file: &str, base: &str) -> String {
        code::fill_template(template, file, base)
    }

    fn find_function(&self, name: &str, code: &str) -> Option<u32> {
        code::find_function(name, code)
    }

    fn make_function(&self, name: &str, arguments: &PackedStringArray) -> String {
        code::make_function(name, arguments)
    }

    fn complete(&self, code: &GString, path: &GString, owner: Option<Gd<Object>>) -> VarDictionary {
        code::complete(code, path, owner)
    }

    fn complete_whole_names(&self, code: &GString, path: &GString) -> VarDictionary {
        code::complete_whole_names(code, path)
    }

    fn look_up(&self, code: &GString, path: &GString) -> VarDictionary {
        code::look_up(code, path)
    }

    fn indent(&self, code: GString, from_line: i32, to_line: i32) -> GString {
        code::indent(code, from_line, to_line)
    }

    fn documented_name(&self, class: &ScriptClass, path: &str) -> String {
        code::documented_name(class, path)
    }

    fn documentation(&self, class: &ScriptClass, path: &str) -> Array<AnyDictionary> {
        code::documentation(class, path)
    }
}
