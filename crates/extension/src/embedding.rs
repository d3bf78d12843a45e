//! What this layer supplies to the one that runs scripts.

use formats::Dependency;
use godot::classes::Script;
use godot::classes::resource_loader::CacheMode;
use godot::prelude::*;
use turmeric_engine_api::ScriptRef;
use turmeric_godot_host::hooks::Embedder;
use turmeric_godot_host::running;
use turmeric_godot_types::Converters;
use turmeric_runtime::Function;

use crate::{compiling, resource_format, state};

pub struct Extension;

impl Embedder for Extension {
    fn script(&self, script: &ScriptRef) -> Result<Gd<Script>, String> {
        state::resolve(script)
    }

    fn converter(&self, type_number: u32) -> Option<Function> {
        let compiled = compiling::with_compiler("", |compiler, sources| {
            compiler.compile_converter(sources, type_number)
        });
        let program = compiled.value?;
        Some(running::link(program.unit).ok()?.function(program.entry))
    }

    fn check_dependency(&self, dependency: &Dependency) -> formats::Result<()> {
        resource_format::check_dependency(dependency)
    }

    fn load_dependency(
        &self,
        dependency: &Dependency,
        source: Option<&(String, CacheMode)>,
    ) -> formats::Result<Gd<Resource>> {
        resource_format::load_dependency(dependency, source)
    }

    fn note_script_error(&self, message: &str, file: &str, line: u32) {
        resource_format::note_script_error(message, file, line);
    }
}
