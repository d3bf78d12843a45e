//! The resources that plain data names, which are held to the rules for a file's dependencies.

use formats::{Dependency, Loose, Origin, Result};
use godot::prelude::*;

use super::{registry, step};

const TRUST: Loose = Loose(|path| registry::for_path(path).is_some());

/// Refuses what [`load_dependency`] would, without loading it.
pub(crate) fn check_dependency(dependency: &Dependency) -> Result<()> {
    Origin::loose(&TRUST).check(dependency).map(drop)
}

/// Inside a format's `_decode` this is its `load_dependency`, with that load's cache mode.
pub(crate) fn load_dependency(dependency: &Dependency) -> Result<Gd<Resource>> {
    match step::current() {
        Some(step) => Origin::new(&step.format, &step.path, step.cache_mode).load(dependency),
        None => Origin::loose(&TRUST).load(dependency),
    }
}
