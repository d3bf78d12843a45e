//! `.tur` files as a resource format.

use std::cell::Cell;

use formats::{Dependency, Format, Origin, Renames, Result};
use godot::classes::Script;
use godot::classes::resource_loader::CacheMode;
use godot::prelude::*;
use turmeric_godot_host::language::{self, EXTENSION};
use turmeric_godot_types::NeededFiles;

use super::reloading;
use super::resource::TurmericScript;
use crate::files::SIZE_LIMIT;
use crate::{compiling, project, state};

thread_local! {
    /// Whether the load that this thread is about to start asks for a `Script`, as scenes and
    /// resources do. Only `_recognize_path` is told, just before `_load`.
    static IS_DEPENDENCY: Cell<bool> = const { Cell::new(false) };
}

formats::loader! {
    TurmericResourceLoader for ScriptFormat;

    #[func(gd_self)]
    fn recognize_path(_this: Gd<Self>, path: GString, class: StringName) -> bool {
        IS_DEPENDENCY.set(class == "Script");
        ScriptFormat.recognizes_path(&path.to_string())
            && (class.is_empty() || formats::loading::handles_type(&ScriptFormat, &class))
    }
}
formats::saver!(TurmericResourceSaver for ScriptFormat);

struct ScriptFormat;

impl Format for ScriptFormat {
    type Resource = TurmericScript;

    fn extensions(&self) -> &[impl AsRef<str>] {
        &[EXTENSION]
    }

    fn size_limit(&self) -> u64 {
        SIZE_LIMIT
    }

    /// A script that does not compile still loads, or the scenes that use it would not.
    fn decode(&self, bytes: &[u8], origin: &Origin) -> Result<Gd<TurmericScript>> {
        let (text, path, mode) =
            (formats::text::decode(bytes)?, origin.path(), origin.cache_mode());
        let replaces = [CacheMode::REPLACE, CacheMode::REPLACE_DEEP].contains(&mode);
        // A class is also a type, so the objects of a copy would be refused by every typed field.
        let is_deep_dependency = IS_DEPENDENCY.take()
            && [CacheMode::IGNORE_DEEP, CacheMode::REPLACE_DEEP].contains(&mode);
        let script = TurmericScript::new_gd().upcast::<Script>();
        let state = state::of(&script);
        state.set_source(formats::text::to_engine(text));
        match state::cached(path) {
            Some(cached) if is_deep_dependency && state::of(&cached).text() == text => {
                return Ok(cached.cast());
            }
            // The engine copies the source into the cached script, which then compiles it.
            Some(cached) if replaces => state.keep_alive(cached),
            None if is_deep_dependency => {
                reloading::load(&script, path, true);
                if state::cached(path).is_none() {
                    script.clone().take_over_path(path);
                }
            }
            _ => reloading::load(&script, path, replaces || mode == CacheMode::REUSE),
        }
        Ok(script.cast())
    }

    fn encode(&self, script: &Gd<TurmericScript>) -> Result<Vec<u8>> {
        Ok(formats::text::from_engine(&TurmericScript::state(script).source())?.into_bytes())
    }

    /// The editor saves a script without reloading it.
    fn after_save(&self, script: &Gd<TurmericScript>, path: &str) {
        if !language::in_editor() {
            return;
        }
        let mut script = script.clone().upcast::<Script>();
        if script.get_path() == path {
            reloading::reload(&script);
        } else {
            // "Save As" changes the path once the file is written.
            script.call_deferred("reload", &[true.to_variant()]);
        }
    }

    fn dependencies(&self, bytes: &[u8], path: &str) -> Result<Vec<Dependency>> {
        let text = formats::text::decode(bytes)?;
        let NeededFiles { mut paths, is_complete } = project::needed_files(path, text);
        match (!is_complete).then(|| compiling::check(path, text).value) {
            None => {}
            Some(Some(class)) => paths
                .extend(class.dependencies.iter().chain(&class.preloads).map(|it| it.to_string())),
            // A script stops compiling when a file that it names is moved, and is then to be mended.
            Some(None) => paths
                .extend(text.split('"').filter(|it| it.starts_with("res://")).map(String::from)),
        }
        Ok(paths.into_iter().map(Dependency::new).collect())
    }

    /// Rewrites the strings that are full paths. Names of classes and modules need no change.
    fn rename_dependencies(&self, bytes: &[u8], _path: &str, renames: &Renames) -> Result<Vec<u8>> {
        let quoted =
            |path: &str| format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\""));
        let text = formats::text::decode(bytes)?.to_owned();
        Ok(renames
            .iter()
            .fold(text, |text, (old, new)| text.replace(&quoted(old), &quoted(new)))
            .into_bytes())
    }

    fn is_plain_data(&self, _path: &str) -> bool {
        false
    }
}
