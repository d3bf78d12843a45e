//! The only ways in which a lower layer calls a higher one.

use formats::Dependency;
use godot::classes::Script;
use godot::classes::resource_loader::CacheMode;
use godot::prelude::*;
use turmeric_engine_api::{Constant, DefaultKey, DefaultsCode, ScriptId, ScriptRef};
use turmeric_godot_ffi::object::Live;
use turmeric_runtime::Function;

/// What running scripts need from the layer that compiles and loads them. Any thread may ask.
pub trait Embedder: Sync {
    /// The script, in any language, that compiled code names. It is loaded if need be.
    fn script(&self, script: &ScriptRef) -> Result<Gd<Script>, String>;

    /// The function from an `any` that holds this type to a Variant, unless no script defines the
    /// type now.
    fn converter(&self, type_number: u32) -> Option<Function>;

    /// Refuses what [`Self::load_dependency`] would, without loading it.
    fn check_dependency(&self, dependency: &Dependency) -> formats::Result<()>;

    /// Loads a resource that plain data names. `source` is the file that the data came from, and
    /// how that was asked for.
    fn load_dependency(
        &self,
        dependency: &Dependency,
        source: Option<&(String, CacheMode)>,
    ) -> formats::Result<Gd<Resource>>;

    /// Hears of each script error, which fails a load or a save that is under way.
    fn note_script_error(&self, message: &str, file: &str, line: u32);
}

pub(crate) type Defaults = Vec<(DefaultKey, Constant)>;

/// The embedder, and the two places where this crate is recursive: a type can name a script, and
/// a field's default is code.
pub(crate) struct Hooks {
    pub embedder: &'static dyn Embedder,
    /// Whether an object's script is a class or extends it. `None` if it runs no Turmeric script.
    pub is_of_class: fn(Live, ScriptId) -> Option<bool>,
    pub evaluate_defaults: fn(&DefaultsCode) -> Option<Defaults>,
}
