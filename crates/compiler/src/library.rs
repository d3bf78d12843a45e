//! The standard library, embedded at build time. It is one module, beneath every other.

use turmeric_syntax::Name;

use crate::checker::Checker;
use crate::world::{Module, ModuleId, Stage};

include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// Modules of upstream's library whose names are always in scope here, besides our files' names.
const ALSO_BUILT_IN: &[&str] = &[
    "bits",
    "char",
    "contract",
    "cstr",
    "either",
    "gen",
    "list",
    "macros",
    "map",
    "math",
    "mutmap",
    "option",
    "pair",
    "panic",
    "random",
    "range",
    "result",
    "seq",
    "set",
    "stdlib",
    "str-build",
    "string",
    "sym",
    "tuple",
    "typeclass",
    "typeclass-show",
    "vec",
];

/// Whether importing this module means the library.
pub(crate) fn provides(module: &str) -> bool {
    let first = module.split('/').next().unwrap_or(module);
    let path = format!("std/{first}.tur");
    ALSO_BUILT_IN.contains(&first) || CORE.iter().any(|(name, _)| *name == path)
}

impl Checker<'_> {
    /// Declares the library's names, the first time that anything is compiled.
    pub(crate) fn load_library(&mut self) {
        if !self.world.modules.is_empty() {
            return;
        }
        let name = Name::from("std");
        let id = self.world.add_module(Module::new(name, name));
        debug_assert_eq!(id, ModuleId::LIBRARY);
        let godot = if self.world.options.engine { GODOT } else { &[] };
        self.within(id, |ck| {
            for (path, text) in CORE.iter().chain(godot) {
                for form in ck.read_file(path, text) {
                    ck.declare(&form);
                }
            }
        });
        self.world[id].stage = Stage::Declared;
    }
}
