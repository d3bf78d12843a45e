//! A format of either kind, as the registry holds it.

use formats::{Dependency, Format, Origin, Renames, Result};
use godot::prelude::*;

use super::declared::Declared;
use super::scripted::Scripted;

#[derive(Clone)]
pub(super) enum Registered {
    Scripted(Scripted),
    Declared(Declared),
}

impl Registered {
    pub fn scripted(&self) -> Option<&Scripted> {
        if let Self::Scripted(format) = self { Some(format) } else { None }
    }

    pub fn declared(&self) -> Option<&Declared> {
        if let Self::Declared(format) = self { Some(format) } else { None }
    }

    pub fn is_imported(&self) -> bool {
        self.scripted().is_some_and(|format| format.is_imported)
    }

    pub fn extension_list(&self) -> &[String] {
        match self {
            Self::Scripted(format) => &format.extensions,
            Self::Declared(format) => &format.spec.extensions,
        }
    }
}

macro_rules! forward {
    ($(fn $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        fn $name(&self, $($parameter: $ty),*) -> $result {
            match self {
                Self::Scripted(format) => format.$name($($parameter),*),
                Self::Declared(format) => format.$name($($parameter),*),
            }
        }
    )*};
}

impl Format for Registered {
    type Resource = Resource;

    fn extensions(&self) -> &[impl AsRef<str>] {
        self.extension_list()
    }

    forward! {
        fn size_limit() -> u64;
        fn decode(bytes: &[u8], origin: &Origin) -> Result<Gd<Resource>>;
        fn encode(resource: &Gd<Resource>) -> Result<Vec<u8>>;
        fn import_options() -> Vec<formats::ImportOption>;
        fn dependencies(bytes: &[u8], path: &str) -> Result<Vec<Dependency>>;
        fn rename_dependencies(bytes: &[u8], path: &str, renames: &Renames) -> Result<Vec<u8>>;
        fn keeps_backup() -> bool;
        fn allows_empty_files() -> bool;
        fn keeping(path: &str) -> formats::Keeping;
        fn before_save(resource: &Gd<Resource>, path: &str) -> Result<()>;
        fn resource_type() -> StringName;
        fn script_class() -> Option<GString>;
        fn accepts(resource: &Gd<Resource>) -> bool;
        fn is_plain_data(path: &str) -> bool;
    }
}
