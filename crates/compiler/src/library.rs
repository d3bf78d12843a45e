//! The standard library, embedded at build time. It is one module, beneath every other.

use turmeric_syntax::Name;

use crate::checker::Checker;
use crate::world::{Module, ModuleId, Stage};

const CORE: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// Modules of upstream's library whose names are always in scope here, besides our files' names.
const ALSO_BUILT_IN: &[&str] = &[
    "arrow",
    "bits",
    "contract",
    "hamt",
    "hash",
    "list-typed",
    "macros",
    "pair",
    "range-bound",
    "rc",
    "seq/builders",
    "seq/combine",
    "seq/consume",
    "seq/core",
    "seq/transform",
    "str",
    "str-build",
    "sym",
    "sym-dynamic",
    "typeclass",
    "typeclass-alternative",
    "typeclass-applicative",
    "typeclass-bifunctor",
    "typeclass-clone",
    "typeclass-drop",
    "typeclass-eq",
    "typeclass-functor",
    "typeclass-hash",
    "typeclass-monad",
    "typeclass-monaderror",
    "typeclass-ord",
    "typeclass-show",
    "weak",
];

/// Whether importing or loading this module means the library.
pub(crate) fn provides(module: &str) -> bool {
    let module = module.strip_prefix("stdlib/").unwrap_or(module);
    let path = format!("std/{module}.tur");
    ALSO_BUILT_IN.contains(&module) || CORE.iter().any(|(name, _)| *name == path)
}

impl Checker<'_> {
    /// Declares the library's names, the first time that anything is compiled.
    pub(crate) fn load_library(&mut self) {
        if self.world.module_ids().next().is_some() {
            return;
        }
        let name = Name::from("std");
        let id = self.world.add_module(Module::new(name, name));
        debug_assert_eq!(id, ModuleId::LIBRARY);
        self.within(id, |ck| {
            for (path, text) in CORE.iter().chain(ck.platform.library()) {
                for form in ck.read_file(path, text) {
                    ck.declare(&form);
                }
            }
        });
        self.world[id].stage = Stage::Declared;
    }
}
