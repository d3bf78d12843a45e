//! What the editor's scan learns of a script, without compiling it.

use godot::prelude::*;
use turmeric_engine_api::Base;
use turmeric_project::{Catalog, Files, listed_base};

use crate::project::EngineCatalog;

/// What the editor's scan records of a file. It only reads, so a broken script keeps its class.
pub fn global_class(path: &str) -> VarDictionary {
    let catalog = EngineCatalog::default();
    let own = catalog.script_header(path).unwrap_or_default();
    let Some(name) = &own.global_name else { return VarDictionary::new() };
    let base = listed_base(&own, |base| match base {
        Base::Path(path) => catalog.script_header(path),
        Base::Class(class) => catalog.script_header(&catalog.global_classes().get(class)?.path),
    });
    vdict! {
        "name" => name.as_str(),
        "base_type" => base.as_str(),
        "icon_path" => own.icon.as_deref().unwrap_or_default(),
        "is_abstract" => false,
        "is_tool" => own.tool,
    }
}
