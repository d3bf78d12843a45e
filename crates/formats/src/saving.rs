//! The work of a `ResourceFormatSaver`, for any format.

use std::path::PathBuf;

use godot::classes::{Engine, ProjectSettings, ResourceUid};
use godot::global::Error;
use godot::prelude::*;

use crate::atomic::{self, WriteError};
use crate::dependency::as_loaded;
use crate::failure::status;
use crate::{Failure, Format, Keeping, Result, loading, unread};

/// Every bit of `ResourceSaver.SaverFlags`. They are hints, and the editor always passes some.
const ENGINE_FLAGS: u32 = 0b111_1111;

/// `_save`: writes the whole file, or leaves it as it was and gives an error code after a message.
pub fn save(
    format: &impl Format,
    resource: Option<Gd<Resource>>,
    path: &GString,
    flags: u32,
) -> Error {
    let path = as_loaded(&path.to_string());
    status("save", &path, || {
        let resource = own_resource(format, resource).ok_or_else(|| {
            let class =
                format.script_class().unwrap_or_else(|| GString::from(&format.resource_type()));
            Failure::new(Error::ERR_INVALID_PARAMETER, format!("the resource is not a {class}"))
        })?;
        if flags & !ENGINE_FLAGS != 0 {
            let cause = format!("the engine defines no save flag {:#x}", flags & !ENGINE_FLAGS);
            return Err(Failure::new(Error::ERR_UNAVAILABLE, cause));
        }
        unread::protect(&resource.clone().upcast(), &path)?;
        format.before_save(&resource, &path)?;
        write(format, &path, &format.encode(&resource)?)?;
        unread::forget(&path);
        format.after_save(&resource, &path);
        Ok(())
    })
}

/// `_recognize`.
pub fn recognizes(format: &impl Format, resource: Option<Gd<Resource>>) -> bool {
    own_resource(format, resource).is_some()
}

/// `_get_recognized_extensions`, which the engine also asks about other formats' resources.
pub fn extensions(format: &impl Format, resource: Option<Gd<Resource>>) -> PackedStringArray {
    if recognizes(format, resource) {
        loading::extensions(format)
    } else {
        PackedStringArray::new()
    }
}

/// `_set_uid`: rewrites the `.uid` file, without which a copied file keeps its original's UID.
pub fn set_uid(format: &impl Format, path: &GString, uid: i64) -> Error {
    let path = as_loaded(&path.to_string());
    if !format.recognizes_path(&path) {
        return Error::ERR_FILE_UNRECOGNIZED;
    }
    status("set the UID of", &path, || {
        let line = format!("{}\n", ResourceUid::singleton().id_to_text(uid));
        let sidecar = system_path(&format!("{path}.uid"))?;
        // The editor also calls this for each file that it finds, with the UID that the file has.
        if !std::fs::read(&sidecar)
            .is_ok_and(|present| present.trim_ascii() == line.trim().as_bytes())
        {
            atomic::write(&sidecar, line.as_bytes())?;
        }
        Ok(())
    })
}

/// Replaces a file's content, refusing what the format could not load again for its size.
pub(crate) fn write(format: &impl Format, path: &str, bytes: &[u8]) -> Result<()> {
    let (size, limit) = (bytes.len() as u64, format.size_limit());
    if size > limit {
        let cause = format!("it would have {size} bytes, and the limit is {limit}");
        return Err(Failure::new(Error::ERR_INVALID_PARAMETER, cause));
    }
    replace(path, bytes, format.keeping(path))
}

/// Replaces a file's content whole or not at all, and perhaps keeps the old content.
pub fn replace(path: &str, bytes: &[u8], keeping: Keeping) -> Result<()> {
    let path = system_path(path)?;
    let written = match keeping.suffix() {
        Some(suffix) => atomic::write_with_backup(&path, bytes, suffix),
        None => atomic::write(&path, bytes),
    };
    keep_in_browser();
    Ok(written?)
}

/// On the web, files lie in memory. The engine copies `user://` to the browser's storage in the frame
/// after it has written there itself, and has to be told of other writes.
fn keep_in_browser() {
    if cfg!(target_family = "wasm")
        && let Some(mut bridge) = Engine::singleton().get_singleton("JavaScriptBridge")
    {
        bridge.call("force_fs_sync", &[]);
    }
}

/// Makes the folders that lead to a file.
pub fn make_folders(path: &str) -> Result<()> {
    let made = system_path(path)?.parent().map_or(Ok(()), std::fs::create_dir_all);
    Ok(made.map_err(WriteError::Create)?)
}

fn own_resource<F: Format>(format: &F, resource: Option<Gd<Resource>>) -> Option<Gd<F::Resource>> {
    resource?.try_cast().ok().filter(|resource| format.accepts(resource))
}

pub(crate) fn system_path(path: &str) -> Result<PathBuf> {
    if path.starts_with("uid://") {
        return Err(Failure::new(Error::ERR_CANT_OPEN, "no file has this UID"));
    }
    Ok(ProjectSettings::singleton().globalize_path(path).to_string().into())
}

impl From<WriteError> for Failure {
    fn from(error: WriteError) -> Self {
        let code = match error {
            WriteError::Create(_) => Error::ERR_CANT_OPEN,
            WriteError::Write(_) | WriteError::Backup(_) | WriteError::Replace(_) => {
                Error::ERR_FILE_CANT_WRITE
            }
        };
        Self::new(code, error.to_string())
    }
}
