//! Finds the newest code of a plain function, so that its Callable follows a reload as a method's does.

use std::sync::{Arc, Weak};

use godot::prelude::*;
use turmeric_engine_api::Name;
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::variant::Held;
use turmeric_runtime::backend::Code;

use super::instance::Instance;
use crate::heap::{self, State};
use crate::script::{LiveScript, Version};

/// A function by its file and name, in the script that holds a copy of it.
pub struct NamedFunction {
    key: (Name, Name),
    script: Weak<LiveScript>,
    /// Equal for Callables of one function. A private script's are its own, whatever its path.
    pub identity: usize,
    /// Whether the engine sees it as a method of the current instance.
    pub is_own: bool,
}

impl NamedFunction {
    /// The function that `code` is a version of, named while `current` was running.
    pub fn of(code: &Code, current: Option<&State>) -> Self {
        let file = code.definition().map(|place| place.file).unwrap_or_default();
        let key = (Name::from(&file), Name::from(&code.bytecode().name));
        let script = current
            .and_then(|state| Instance::with(heap::owner_of(state)?, |it| it.script.clone()))
            .filter(|it| it.runnable().is_some_and(|version| version.code.holds(code)))
            .or_else(|| LiveScript::find(|version| version.code.holds(code)));
        let private = script.as_ref().and_then(|it| it.runnable()).filter(|it| !it.is_shared);
        let class = private.filter(|it| it.path == *file).map(|it| it.class.id.0);
        let is_own = current
            .and_then(|state| Instance::with(heap::owner_of(state)?, Instance::version)?)
            .is_some_and(|version| is_method_of(&version, key));
        Self {
            key,
            is_own,
            script: script.as_ref().map(Arc::downgrade).unwrap_or_default(),
            identity: Name::from(&format!("{class:?}{file}::{}", key.1)).as_ptr().addr(),
        }
    }

    /// Calls the script's present version of the function, if that is later than `code`.
    pub fn call_newer(
        &self,
        code: &Code,
        instance: Option<&State>,
        arguments: &[&Variant],
    ) -> Option<Result<Held<'static>, CallError>> {
        let version = self.script.upgrade()?.runnable().filter(|it| !it.code.holds(code))?;
        let entrance = version.functions.get(&self.key)?;
        let callee = entrance.callee(arguments.len());
        Some(callee.and_then(|callee| entrance.signature.call(callee, instance, arguments)))
    }
}

fn is_method_of(version: &Version, (file, name): (Name, Name)) -> bool {
    let class = &version.class;
    let is_inherited = class.ancestors.iter().any(|ancestor| ancestor.path == file);
    (version.path == *file || is_inherited)
        && !class.methods.iter().any(|method| method.is_static && method.written == name)
}
