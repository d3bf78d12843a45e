//! Godot's types and the script forms, as a platform of the compiler.
//!
//! Give [`Godot`] to a compiler's options, and the traits [`Scripts`], [`Viewers`] and
//! [`Converters`] add the ways to compile for the engine. Start reading at `platform`, which leads
//! from each question that the checker asks to the file that answers it. Each file adds its methods
//! to the checker as a trait, and `prelude` brings them all into scope.
//!
//! Every use of the engine is checked against its API description and becomes a host operation.
//! `script` turns a module into a class; `upstream` keeps scripts for upstream's binding working.

mod builtins;
mod calls;
mod constants;
mod containers;
mod convert;
mod crossing;
mod data;
mod flat;
mod host;
mod instances;
mod keys;
mod members;
mod names;
mod operators;
mod platform;
mod prelude;
mod project;
mod qualified;
mod refined_containers;
mod script;
mod signals;
mod symbols;
mod types;
mod upstream;
mod viewer;

use std::cell::{OnceCell, RefCell};

pub use crossing::outgoing::Converters;
use easy_ext::ext;
pub use host::script_name;
pub use platform::Godot;
pub use project::{AskedProject, answer};
use rustc_hash::FxHashMap;
pub use script::compile::Scripts;
pub use script::mentions::{Mentions, NeededFiles};
pub use script::outline::{
    ClassOutline, EnumOutline, FieldOutline, MemberOutline, Outlines, engine_symbol, engine_symbols,
};
pub use script::{FORMAT_OPTIONS, script_header};
pub use symbols::type_text;
use turmeric_compiler::check::body::Body;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::{ModuleId, World};
use turmeric_engine_api::Api;
use turmeric_ir::{EffectId, LocalId, Ty};
use turmeric_syntax::Span;
pub use viewer::Viewers;

use crate::prelude::*;

/// What outlives one compilation.
#[derive(Default)]
pub(crate) struct EngineState {
    api: OnceCell<&'static Api>,
    types: types::TypeTable,
    slots: script::Slots,
    answers: RefCell<project::Answers>,
    scripts: FxHashMap<ModuleId, script::ModuleScript>,
    /// Performed to learn which instance a plain function is running for.
    instance_effect: Option<EffectId>,
    /// The form directly inside the `await` being checked, and whether it has called a method.
    awaited: Option<(Span, bool)>,
}

/// What is noted while one body is checked.
#[derive(Default)]
pub(crate) struct Notes {
    guesses: script::general::guesses::Guesses,
    /// The variables whose closures have been made Callables.
    callables: Vec<LocalId>,
}

#[ext(BodyExt)]
pub(crate) impl Body {
    fn notes(&mut self) -> &mut Notes {
        self.platform_notes()
    }
}

#[ext(WorldExt)]
pub(crate) impl World {
    fn engine(&self) -> &EngineState {
        self.platform_state()
    }

    fn engine_mut(&mut self) -> &mut EngineState {
        self.platform_state_mut()
    }
}

/// The extension of a file's name, in lower case.
fn extension(path: &str) -> String {
    path.rsplit_once('.').map_or_else(String::new, |(_, extension)| extension.to_lowercase())
}

#[ext(CheckerExt)]
pub(crate) impl Checker<'_> {
    /// Whether operators, iteration, `at` places, `is?`, `cast`, `as` and `::` on it come here.
    fn engine_owns(&mut self, ty: Ty) -> bool {
        self.godot_kind(ty).is_some()
    }

    /// Whether `nil` is a value of the type.
    fn engine_takes_nil(&mut self, ty: Ty) -> bool {
        self.is_dynamic(ty) || self.as_object(ty).is_some()
    }

    /// Whether the code being checked is a script's own.
    fn in_script(&self) -> bool {
        self.body.module != ModuleId::LIBRARY
    }
}
