//! Godot's types and the script forms: what the checker asks when a name or a type is not the
//! language's own. The methods named `engine_*` are those questions. They are asked whether or not
//! the engine is switched on, and decline when it is not.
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
mod qualified;
mod refined_containers;
mod script;
mod signals;
mod symbols;
mod types;
mod upstream;

use rustc_hash::FxHashMap;
pub use script::{FORMAT_OPTIONS, script_header};
pub(crate) use script::{HINT_OPTIONS, is_borrowed, is_pure, is_pure_native};
use turmeric_ir::{EffectId, Ty};
use turmeric_syntax::Span;

use crate::checker::Checker;
use crate::world::ModuleId;

/// What outlives one compilation.
#[derive(Default)]
pub(crate) struct EngineState {
    types: types::TypeTable,
    slots: script::Slots,
    scripts: FxHashMap<ModuleId, script::ModuleScript>,
    /// Performed to learn which instance a plain function is running for.
    instance_effect: Option<EffectId>,
    /// The form directly inside the `await` being checked, and whether it has called a method.
    awaited: Option<(Span, bool)>,
}

/// The extension of a file's name, in lower case.
fn extension(path: &str) -> String {
    path.rsplit_once('.').map_or_else(String::new, |(_, extension)| extension.to_lowercase())
}

impl Checker<'_> {
    /// Whether operators, iteration, `at` places, `is?`, `cast`, `as` and `::` on it come here.
    pub(crate) fn engine_owns(&mut self, ty: Ty) -> bool {
        self.godot_sort(ty).is_some()
    }

    /// Whether `nil` is a value of the type.
    pub(crate) fn engine_takes_nil(&mut self, ty: Ty) -> bool {
        self.is_dynamic(ty) || self.as_object(ty).is_some()
    }

    /// Whether the code being checked is a script's own, with the engine on.
    fn in_script(&self) -> bool {
        self.world.options.engine && self.body.module != ModuleId::LIBRARY
    }
}

/// Whether a name is that of one of the engine's classes or builtin types.
pub(crate) fn is_type_name(name: &str) -> bool {
    names::builtin_named(name).is_some() || turmeric_engine_api::api::class(name).is_some()
}
