//! The work of a `ResourceFormatLoader`, for any format.
//!
//! The engine does the cache work of all five modes. A loader's part is to build a new object,
//! leave its path alone, and hand a deep mode on to dependencies.

use godot::classes::file_access::ModeFlags;
use godot::classes::resource_loader::CacheMode;
use godot::classes::{ClassDb, FileAccess, ResourceLoader, Script};
use godot::global::Error;
use godot::prelude::*;

use crate::dependency::resolve_uid;
use crate::failure::{guarded, status};
use crate::{Dependency, Failure, Format, Renames, Result, atomic, saving};

/// Where the bytes being decoded came from, and the way to load what they name.
pub struct Origin<'a> {
    path: &'a str,
    cache_mode: CacheMode,
    is_plain_data: &'a dyn Fn(&str) -> bool,
}

impl Origin<'_> {
    /// The path that the resource was asked for by, before any remap.
    pub fn path(&self) -> &str {
        self.path
    }

    /// The mode that the resource was asked for in. Few formats need it: the engine does the caching.
    pub fn cache_mode(&self) -> CacheMode {
        self.cache_mode
    }

    /// Loads a file that this one names, in the cache mode that the outer load calls for.
    ///
    /// A file may come from anyone, so it cannot name a script, nor anything outside `res://` that
    /// could carry one. Those give `ERR_UNAUTHORIZED`.
    pub fn load(&self, dependency: &Dependency) -> Result<Gd<Resource>> {
        let path = GString::from(&dependency.path()).simplify_path().to_string();
        let refuse =
            |code, fault: &str| Failure::new(code, format!("it names '{path}', which {fault}"));
        let names_code = || refuse(Error::ERR_UNAUTHORIZED, "is code and not data");
        let missing = |fault: &str| refuse(Error::ERR_FILE_MISSING_DEPENDENCIES, fault);

        if path.starts_with("uid://") {
            return Err(missing("is not a UID of this project"));
        }
        if Dependency::is_code(&path) {
            return Err(names_code());
        }
        let in_project = path
            .strip_prefix("res://")
            .is_some_and(|rest| rest.split('/').all(|part| part != ".."));
        // A `.remap` or `.import` file beside a path sends the engine to any other file.
        let redirected = || {
            ["remap", "import"].iter().any(|end| FileAccess::file_exists(&format!("{path}.{end}")))
        };
        if !in_project && (!(self.is_plain_data)(&path) || redirected()) {
            return Err(refuse(
                Error::ERR_UNAUTHORIZED,
                "is outside the project and could carry a script",
            ));
        }

        let mut loader = ResourceLoader::singleton();
        if !loader.exists(&path) {
            return Err(missing("does not exist"));
        }
        let is_deep = [CacheMode::IGNORE_DEEP, CacheMode::REPLACE_DEEP].contains(&self.cache_mode);
        let mode = if is_deep { self.cache_mode } else { CacheMode::REUSE };
        let resource = loader.load_ex(&path).cache_mode(mode).done();
        let resource =
            resource.ok_or_else(|| missing("cannot be loaded, or names this file in turn"))?;
        if resource.clone().try_cast::<Script>().is_ok() {
            return Err(names_code());
        }
        let class = dependency.class();
        if !class.is_empty() && !resource.is_class(class) {
            return Err(refuse(
                Error::ERR_FILE_CORRUPT,
                &format!("is a {}, not a {class}", resource.get_class()),
            ));
        }
        Ok(resource)
    }
}

/// Reads a whole file, from a pack or the disk, having checked its size.
pub fn read(path: &str, size_limit: u64) -> Result<PackedByteArray> {
    let Some(mut file) = FileAccess::open(path, ModeFlags::READ) else {
        let code = FileAccess::get_open_error();
        let reason = godot::global::error_string(code.ord().into()).to_lower();
        return Err(Failure::new(code, format!("it does not open ({reason})")));
    };
    let size = file.get_length();
    if size > size_limit {
        return Err(Failure::corrupt(format!(
            "it has {size} bytes, and the limit is {size_limit}"
        )));
    }
    let bytes = file.get_buffer(size as i64);
    if bytes.len() as u64 != size {
        let cause = format!("only {} of its {size} bytes could be read", bytes.len());
        return Err(Failure::new(Error::ERR_FILE_CANT_READ, cause));
    }
    Ok(bytes)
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
        let is_plain_data = &|path: &str| format.is_plain_data(path);
        format.decode(bytes.as_slice(), &Origin { path: original_path, cache_mode, is_plain_data })
    })
}

/// Loads the version of a file that its last save replaced. The result has no path and is not cached.
pub fn load_backup<F: Format>(format: &F, path: &str) -> Result<Gd<F::Resource>> {
    let path = resolve_uid(path);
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
        Ok(resource) => resource.upcast::<Resource>().to_variant(),
        Err(failure) => failure.report("load", &path).to_variant(),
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
        if !named.iter().any(|dependency| renames.contains_key(dependency.location())) {
            return Ok(());
        }
        let rewritten = format.rename_dependencies(bytes.as_slice(), &path, &renames)?;
        saving::write(format, &path, &rewritten)
    })
}
