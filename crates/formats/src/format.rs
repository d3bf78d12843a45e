//! The trait that describes a file format.

use godot::global::Error;
use godot::prelude::*;

use crate::{Dependency, Failure, ImportOption, Origin, Renames, Result};

/// What is particular to one file format.
///
/// Every method may be called on any thread, on several at once, and again from inside itself.
pub trait Format {
    /// The class that files load as.
    type Resource: Inherits<Resource>;

    /// File extensions, without the dot. They match in any letter case.
    fn extensions(&self) -> &[impl AsRef<str>];

    /// The size in bytes of the largest file. A larger one is neither read nor written.
    fn size_limit(&self) -> u64;

    /// Builds a new resource from a whole file. The resource's path is the engine's to set.
    ///
    /// A load in replace mode copies only properties (`#[export]` and `#[var]`) to the cached object.
    fn decode(&self, bytes: &[u8], origin: &Origin) -> Result<Gd<Self::Resource>>;

    /// Gives the whole content of the file for a resource. A format that is only read leaves it out.
    fn encode(&self, _resource: &Gd<Self::Resource>) -> Result<Vec<u8>> {
        Err(Failure::new(Error::ERR_UNAVAILABLE, "its format cannot be written"))
    }

    /// What the Import dock offers for each file, if the format is imported.
    fn import_options(&self) -> Vec<ImportOption> {
        Vec::new()
    }

    /// The files that this one names, found without loading them.
    fn dependencies(&self, _bytes: &[u8], _path: &str) -> Result<Vec<Dependency>> {
        Ok(Vec::new())
    }

    /// Gives the file's content with the paths of moved dependencies replaced.
    ///
    /// Called only when one of [`Self::dependencies`] has moved.
    fn rename_dependencies(
        &self,
        _bytes: &[u8],
        _path: &str,
        _renames: &Renames,
    ) -> Result<Vec<u8>> {
        Err(Failure::new(Error::ERR_UNAVAILABLE, "its format cannot rewrite the paths it names"))
    }

    /// Whether a save keeps the previous version, for [`crate::loading::load_backup`].
    ///
    /// A save then decodes the file first, since one that does not load must not become the backup.
    fn keeps_backup(&self) -> bool {
        false
    }

    /// What a save over the file at a path keeps of that file. A format that can tell a
    /// sound file without decoding it may spare the time.
    fn keeping(&self, path: &str) -> crate::Keeping
    where
        Self: Sized,
    {
        match self.keeps_backup() {
            false => crate::Keeping::Nothing,
            true if crate::is_unreadable(self, path) => crate::Keeping::Aside,
            true => crate::Keeping::AsBackup,
        }
    }

    /// Whether a save can leave a file empty. If not, an empty one is never kept as the backup.
    fn allows_empty_files(&self) -> bool {
        true
    }

    /// Runs before each save, which an error refuses; for instance to spare a file that a newer
    /// version wrote.
    fn before_save(&self, _resource: &Gd<Self::Resource>, _path: &str) -> Result<()> {
        Ok(())
    }

    /// Runs after each save that succeeded.
    fn after_save(&self, _resource: &Gd<Self::Resource>, _path: &str) {}

    /// The engine class that files load as, where that is narrower than [`Self::Resource`].
    fn resource_type(&self) -> StringName {
        Self::Resource::class_id().to_string_name()
    }

    /// The global script class that files load as, if a script defines the resource.
    fn script_class(&self) -> Option<GString> {
        None
    }

    /// Whether the format can save this particular resource.
    fn accepts(&self, _resource: &Gd<Self::Resource>) -> bool {
        true
    }

    /// Whether a path has one of the format's extensions.
    fn recognizes_path(&self, path: &str) -> bool {
        self.extensions().iter().any(|extension| has_extension(path, extension.as_ref()))
    }

    /// Whether a file outside `res://` may be loaded as a dependency, being mere data.
    fn is_plain_data(&self, path: &str) -> bool {
        self.recognizes_path(path)
    }
}

pub(crate) fn has_extension(path: &str, extension: &str) -> bool {
    let start = path.len().checked_sub(extension.len() + 1);
    let ending = start.and_then(|start| path.get(start..)?.strip_prefix('.'));
    ending.is_some_and(|ending| ending.to_lowercase() == extension.to_lowercase())
}
