//! The defaults of exports. One that is no constant is worked out when it is first asked for.

use turmeric_engine_api::{Constant, DefaultKey, Property, ScriptClass};

use crate::{context, process};

/// The value that an export starts with, unless only the running game can tell.
pub fn of(property: &Property) -> Option<Constant> {
    property.default.as_ref().or_else(|| computed(property, None)).cloned()
}

/// A default that is no constant: the export's own, or that of a field inside it.
pub fn computed(property: &Property, member: Option<u32>) -> Option<&Constant> {
    let (code, wanted) =
        (property.defaults_code.as_ref()?, DefaultKey { slot: property.slot, member });
    // No lock is held meanwhile: loading a preloaded resource may ask for these same defaults.
    if code.results.get().is_none() && !context::has_shut_down() {
        let results = (process::hooks().evaluate_defaults)(code).unwrap_or_default();
        code.results.get_or_init(|| results);
    }
    code.results.get()?.iter().find(|(key, _)| *key == wanted).map(|(_, default)| default)
}

/// Spares a new outline the work that its last one has done. The editor asks for a new one for
/// each property that it saves.
pub fn inherit(new: &ScriptClass, old: &ScriptClass) {
    let code = |class: &ScriptClass| {
        class.properties.iter().find_map(|property| property.defaults_code.clone())
    };
    if let Some((new, old)) = code(new).zip(code(old))
        && let Some(results) = old.results.get()
        && new.fields == old.fields
        && new.unit == old.unit
    {
        new.results.get_or_init(|| results.clone());
    }
}
