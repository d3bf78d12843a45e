//! The resources that plain data names, which are held to the rules for a file's dependencies.

use formats::{Dependency, Loose, Origin, Result};
use godot::classes::resource_loader::CacheMode;
use godot::prelude::*;

use super::{registry, step};

const TRUST: Loose = Loose(registry::has_format);

/// Refuses what [`load_dependency`] would, without loading it.
pub fn check_dependency(dependency: &Dependency) -> Result<()> {
    Origin::loose(&TRUST).check(dependency).map(drop)
}

/// `source` is the file of a `defformat` that the data came from, and how that was asked for. Inside
/// a format's `_decode` this is its `load_dependency`, with that load's cache mode.
pub fn load_dependency(
    dependency: &Dependency,
    source: Option<&(String, CacheMode)>,
) -> Result<Gd<Resource>> {
    if let Some((path, cache_mode)) = source
        && let Some(format) = registry::for_path(path)
    {
        return Origin::new(&format, path, *cache_mode).load(dependency);
    }
    match step::current() {
        Some(step) => step.load(dependency),
        None => Origin::loose(&TRUST).load(dependency),
    }
}
