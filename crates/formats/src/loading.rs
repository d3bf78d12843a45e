//! The work of a `ResourceFormatLoader`, for any format.
//!
//! The engine does the cache work of all five modes. A loader's part is to build a new object,
//! leave its path alone, and hand a deep mode on to dependencies.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use godot::classes::class_db::ApiType;
use godot::classes::file_access::ModeFlags;
use godot::classes::resource_loader::CacheMode;
use godot::classes::{ClassDb, FileAccess, ResourceLoader};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use crate::dependency::as_loaded;
use crate::failure::{guarded, status};
use crate::{Failure, Format, Origin, Renames, Result, atomic, saving, unread};

/// Reads a whole file, from a pack or the disk, having checked its size.
pub fn read(path: &str, size_limit: u64) -> Result<PackedByteArray> {
    // Only `FileAccess` sees into packs, but it takes a sixth of a small file's load to open one.
    if path.starts_with("user://") {
        return read_from_disk(&saving::system_path(path)?, size_limit);
    }
    let Some(mut file) = FileAccess::open(path, ModeFlags::READ) else {
        return Err(match FileAccess::get_open_error() {
            Error::ERR_FILE_NOT_FOUND => missing(),
            other => Failure::new(other, "it does not open"),
        });
    };
    let size = check_size(file.get_length(), size_limit)?;
    let bytes = file.get_buffer(size as i64);
    if bytes.len() != size {
        let cause = format!("only {} of its {size} bytes could be read", bytes.len());
        return Err(Failure::new(Error::ERR_FILE_CANT_READ, cause));
    }
    Ok(bytes)
}

fn missing() -> Failure {
    Failure::new(Error::ERR_FILE_NOT_FOUND, "there is no such file")
}

fn read_from_disk(path: &Path, size_limit: u64) -> Result<PackedByteArray> {
    let unopened = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => missing(),
        _ => Failure::new(Error::ERR_FILE_CANT_OPEN, format!("it does not open: {error}")),
    };
    // Opening a pipe would wait for its writer.
    if !path.metadata().map_err(unopened)?.is_file() {
        return Err(unopened(io::Error::other("the path is not a regular file")));
    }
    let mut file = File::open(path).map_err(unopened)?;
    // The size is that of the open file, as a save may have replaced the one at the path.
    let size = check_size(file.metadata().map_err(unopened)?.len(), size_limit)?;
    let mut bytes = PackedByteArray::new();
    bytes.resize(size);
    file.read_exact(bytes.as_mut_slice()).map_err(|error| {
        Failure::new(
            Error::ERR_FILE_CANT_READ,
            format!("its {size} bytes could not be read: {error}"),
        )
    })?;
    Ok(bytes)
}

fn check_size(size: u64, limit: u64) -> Result<usize> {
    let fitting = usize::try_from(size).ok().filter(|_| size <= limit);
    fitting
        .ok_or_else(|| Failure::corrupt(format!("it has {size} bytes, and the limit is {limit}")))
}

/// Reads and decodes the file at `path`, which stands for the resource at `original_path`.
pub fn decode_file<F: Format>(
    format: &F,
    path: &str,
    original_path: &str,
    cache_mode: CacheMode,
) -> Result<Gd<F::Resource>> {
    guarded(|| {
        let bytes = read(path, format.size_limit())?;
        format.decode(bytes.as_slice(), &Origin::new(format, original_path, cache_mode))
    })
}

/// Loads the version of a file that its last save replaced. The result has no path and is not cached.
pub fn load_backup<F: Format>(format: &F, path: &str) -> Result<Gd<F::Resource>> {
    let path = as_loaded(path);
    decode_file(format, &format!("{path}{}", atomic::BACKUP_SUFFIX), &path, CacheMode::IGNORE)
}

/// `_load`: the resource, or an error code after a message.
pub fn load(
    format: &impl Format,
    path: &GString,
    original_path: &GString,
    cache_mode: i32,
) -> Variant {
    let path = path.to_string();
    let original_path =
        if original_path.is_empty() { path.clone() } else { original_path.to_string() };
    let cache_mode = CacheMode::try_from_ord(cache_mode).unwrap_or(CacheMode::REUSE);
    match decode_file(format, &path, &original_path, cache_mode) {
        Ok(resource) => {
            let resource = resource.upcast::<Resource>();
            if [CacheMode::REPLACE, CacheMode::REPLACE_DEEP].contains(&cache_mode) {
                update_unstored_variables(&original_path, &resource);
            }
            unread::forget(&path);
            resource.to_variant()
        }
        Err(failure) if crate::is_trial() => failure.code().to_variant(),
        Err(failure) => {
            unread::note_failure(&path, &failure);
            failure.report("load", &path).to_variant()
        }
    }
}

/// A replacing load copies only stored properties to the cached object, so the other variables of
/// its script or its extension's class are done here.
fn update_unstored_variables(path: &str, fresh: &Gd<Resource>) {
    let (class, classes) = (StringName::from(&fresh.get_class()), ClassDb::singleton());
    let is_alike = |cached: &Gd<Resource>| {
        cached.get_class() == fresh.get_class() && cached.get_script() == fresh.get_script()
    };
    let Some(mut cached) = ResourceLoader::singleton().get_cached_ref(path).filter(is_alike) else {
        return;
    };
    let declared = match classes.class_get_api_type(&class) {
        ApiType::EXTENSION => {
            classes.class_get_property_list_ex(&class).no_inheritance(true).done()
        }
        _ => Array::new(),
    };
    for property in fresh.get_property_list().iter_shared() {
        let name = property.at("name");
        let usage =
            property.at("usage").try_to::<PropertyUsageFlags>().unwrap_or(PropertyUsageFlags::NONE);
        let is_variable = usage.is_set(PropertyUsageFlags::SCRIPT_VARIABLE)
            || declared.iter_shared().any(|declared| declared.at("name") == name);
        if is_variable && !usage.is_set(PropertyUsageFlags::STORAGE) {
            let name = StringName::from(&name.stringify());
            cached.set(&name, &fresh.get(&name));
        }
    }
}

/// `_get_recognized_extensions`.
pub fn extensions(format: &impl Format) -> PackedStringArray {
    format.extensions().iter().map(|extension| GString::from(extension.as_ref())).collect()
}

/// `_handles_type`. The engine applies no inheritance, so each ancestor is answered for here.
pub fn handles_type(format: &impl Format, class: &StringName) -> bool {
    ClassDb::singleton().is_parent_class(&format.resource_type(), class)
        || format.script_class().is_some_and(|name| StringName::from(&name) == *class)
}

/// `_get_resource_type`, which the engine also asks about other formats' files.
pub fn resource_type(format: &impl Format, path: &GString) -> GString {
    if format.recognizes_path(&path.to_string()) {
        GString::from(&format.resource_type())
    } else {
        GString::new()
    }
}

/// `_get_resource_script_class`.
pub fn script_class(format: &impl Format, path: &GString) -> GString {
    format.script_class().filter(|_| format.recognizes_path(&path.to_string())).unwrap_or_default()
}

/// `_get_dependencies`. A damaged file has none: loading it is what reports the damage.
pub fn dependencies(format: &impl Format, path: &GString, with_classes: bool) -> PackedStringArray {
    let path = path.to_string();
    let found =
        guarded(|| format.dependencies(read(&path, format.size_limit())?.as_slice(), &path));
    found.unwrap_or_default().iter().map(|dependency| dependency.entry(with_classes)).collect()
}

/// `_rename_dependencies`: rewrites the file, atomically, if it names one that moved.
pub fn rename_dependencies(format: &impl Format, path: &GString, renames: &VarDictionary) -> Error {
    let path = path.to_string();
    let renames: Renames =
        renames.iter_shared().map(|(old, new)| (old.to_string(), new.to_string())).collect();
    status("update the paths in", &path, || {
        let bytes = read(&path, format.size_limit())?;
        let named = format.dependencies(bytes.as_slice(), &path)?;
        // A format that follows UIDs already lists the new path, as the editor moves those first.
        let has_moved = |path: &str| renames.iter().any(|(old, new)| path == old || path == new);
        if !named.iter().any(|dependency| has_moved(dependency.location())) {
            return Ok(());
        }
        let rewritten = format.rename_dependencies(bytes.as_slice(), &path, &renames)?;
        saving::write(format, &path, &rewritten)
    })
}
