//! The methods of `ResourceFormat` that use the registry, which is itself built on that class.

use formats::Failure;
use godot::global::Error;
use godot::prelude::*;

use super::class::ResourceFormat;
use super::scripted::Scripted;
use super::{editor, registry};

#[godot_api(secondary)]
impl ResourceFormat {
    /// Makes `load` and `ResourceSaver.save` use this format, ahead of others for its extensions.
    #[func(gd_self)]
    fn register(this: Gd<Self>) -> Error {
        match Scripted::describe(this.clone(), registry::has_format) {
            Ok(format) => {
                registry::add(format);
                Error::OK
            }
            Err(failure) => {
                let script = this.get_script().map(|script| script.get_path().to_string());
                failure.report("register the format", &script.unwrap_or_default())
            }
        }
    }

    /// Undoes `register`. Loaded resources live on, and loads that have begun finish.
    #[func(gd_self)]
    fn unregister(this: Gd<Self>) {
        registry::remove(this.instance_id());
    }

    /// Loads the version of a file that its last save replaced, or gives null after a message.
    #[func]
    fn load_backup(path: GString) -> Option<Gd<Resource>> {
        let path = formats::resolve_uid(&path.to_string());
        editor::refresh();
        let unknown =
            || Failure::new(Error::ERR_FILE_UNRECOGNIZED, "no ResourceFormat has its extension");
        let format = registry::for_path(&path).ok_or_else(unknown);
        let loaded = format.and_then(|format| formats::loading::load_backup(&format, &path));
        let backup = format!("{path}{}", formats::atomic::BACKUP_SUFFIX);
        loaded.map_err(|failure| failure.report_in(&backup, "load the backup of", &path)).ok()
    }
}
