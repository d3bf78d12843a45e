//! What a format may know and load while it decodes a file.

use godot::classes::resource_loader::CacheMode;
use godot::classes::{FileAccess, ResourceLoader, Script};
use godot::global::Error;
use godot::prelude::*;

use crate::format::has_extension;
use crate::{Dependency, Failure, Format, ImportOption, Result, backup};

/// Where the bytes being decoded came from, and the way to load what they name.
pub struct Origin<'a> {
    path: &'a str,
    cache_mode: CacheMode,
    format: &'a dyn Trust,
    /// What has been chosen for the file, if it is being imported.
    options: Option<&'a VarDictionary>,
}

/// The part of [`Format`] that an origin needs, as a trait that can be an object.
trait Trust {
    fn trusts(&self, path: &str) -> bool;

    fn options(&self) -> Vec<ImportOption>;

    /// The outcome of a trial of a file, if the file is of this format.
    fn try_own(&self, path: &str) -> Option<Option<Gd<Resource>>>;
}

impl<F: Format> Trust for F {
    fn trusts(&self, path: &str) -> bool {
        self.is_plain_data(path)
    }

    fn options(&self) -> Vec<ImportOption> {
        self.import_options()
    }

    fn try_own(&self, path: &str) -> Option<Option<Gd<Resource>>> {
        let is_own = self.recognizes_path(path) && !is_redirected(path);
        is_own.then(|| backup::try_file(self, path, path))
    }
}

/// The trust of data that came from no file.
pub struct Loose(pub fn(&str) -> bool);

impl Trust for Loose {
    fn trusts(&self, path: &str) -> bool {
        self.0(path)
    }

    fn options(&self) -> Vec<ImportOption> {
        Vec::new()
    }

    fn try_own(&self, _path: &str) -> Option<Option<Gd<Resource>>> {
        None
    }
}

impl<'a> Origin<'a> {
    /// For data that no format has read. `trust` is as [`Format::is_plain_data`].
    pub fn loose(trust: &'a Loose) -> Self {
        Self { path: "", cache_mode: CacheMode::REUSE, format: trust, options: None }
    }

    pub fn new(format: &'a impl Format, path: &'a str, cache_mode: CacheMode) -> Self {
        Self { path, cache_mode, format, options: None }
    }

    pub(crate) fn with_options(self, options: &'a VarDictionary) -> Self {
        Self { options: Some(options), ..self }
    }

    /// The file's value of one of [`Format::import_options`]. Outside an import it is the default.
    pub fn option<T: FromGodot>(&self, name: &str) -> Result<T> {
        let misused = |cause: String| Failure::new(Error::ERR_INVALID_PARAMETER, cause);
        let option = self.format.options().into_iter().find(|option| option.name() == name);
        let option =
            option.ok_or_else(|| misused(format!("its format has no import option '{name}'")))?;
        let value = option.value_in(self.options).map_err(misused)?;
        value.try_to().map_err(|error| misused(format!("its import option '{name}': {error}")))
    }

    /// The path that the resource was asked for by, before any remap.
    pub fn path(&self) -> &str {
        self.path
    }

    /// The mode that the resource was asked for in. Few formats need it: the engine does the caching.
    pub fn cache_mode(&self) -> CacheMode {
        self.cache_mode
    }

    /// The path of a file that this one names, unless [`Self::load`] would refuse to load it.
    pub fn check(&self, dependency: &Dependency) -> Result<String> {
        let path = GString::from(&dependency.path()).simplify_path().to_string();
        let forbid = |fault| Err(refusal(&path, Error::ERR_UNAUTHORIZED, fault));
        if path.starts_with("uid://") {
            let fault = "is not a UID of this project";
            return Err(refusal(&path, Error::ERR_FILE_MISSING_DEPENDENCIES, fault));
        }
        if loads_only_as("Script", &path) || loads_only_as("GDExtension", &path) {
            return forbid(IS_CODE);
        }
        if !is_in_project(&path) && (!self.format.trusts(&path) || is_redirected(&path)) {
            return forbid("is outside the project and could carry a script");
        }
        // Loading a scene loads its scripts, so that waits for a format that asks for one.
        if dependency.class() != "PackedScene" && loads_only_as("PackedScene", &path) {
            return forbid("is a scene, where no PackedScene is expected");
        }
        Ok(path)
    }

    /// Loads a file that this one names, in the cache mode that the outer load calls for.
    ///
    /// A file may come from anyone, so it cannot name a script, nor anything outside `res://` that
    /// could carry one. Those give `ERR_UNAUTHORIZED`.
    pub fn load(&self, dependency: &Dependency) -> Result<Gd<Resource>> {
        let (path, class) = (self.check(dependency)?, dependency.class());
        let names_code = || refusal(&path, Error::ERR_UNAUTHORIZED, IS_CODE);
        let missing = |fault| refusal(&path, Error::ERR_FILE_MISSING_DEPENDENCIES, fault);
        let wrong_class = || refusal(&path, Error::ERR_FILE_CORRUPT, &format!("is not a {class}"));

        let mut loader = ResourceLoader::singleton();
        if !loader.exists(&path) {
            return Err(missing("does not exist"));
        }
        let _level = Nesting::enter()?;
        let is_deep = [CacheMode::IGNORE_DEEP, CacheMode::REPLACE_DEEP].contains(&self.cache_mode);
        let mode = if is_deep { self.cache_mode } else { CacheMode::REUSE };
        let is_tried = backup::is_trial() && !loader.has_cached(&path);
        let tried = is_tried.then(|| self.format.try_own(&path)).flatten();
        let resource = tried.unwrap_or_else(|| loader.load_ex(&path).cache_mode(mode).done());
        let resource =
            resource.ok_or_else(|| missing("cannot be loaded, or names this file in turn"))?;
        if resource.is_class("Script") {
            return Err(names_code());
        }
        if !class.is_empty() && !resource.is_class(class) && !has_script_class(&resource, class) {
            return Err(wrong_class());
        }
        Ok(resource)
    }
}

const IS_CODE: &str = "is code and not data";

fn refusal(path: &str, code: Error, fault: &str) -> Failure {
    Failure::new(code, format!("it names '{path}', which {fault}"))
}

/// One level of files that load files, counted so that a long chain cannot overflow the stack.
struct Nesting;

thread_local!(static DEPTH: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });

impl Nesting {
    /// Each level takes some tens of kilobytes of stack, and some engine threads have one megabyte.
    const LIMIT: u32 = 32;

    fn enter() -> Result<Self> {
        if DEPTH.get() == Self::LIMIT {
            let cause =
                format!("files name one another more than {} deep, or in a circle", Self::LIMIT);
            return Err(Failure::new(Error::ERR_CYCLIC_LINK, cause));
        }
        DEPTH.set(DEPTH.get() + 1);
        Ok(Self)
    }
}

impl Drop for Nesting {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}

fn is_in_project(path: &str) -> bool {
    path.strip_prefix("res://").is_some_and(|rest| rest.split('/').all(|part| part != ".."))
}

/// A `.remap` or `.import` file beside a path sends the engine to any other file.
fn is_redirected(path: &str) -> bool {
    ["remap", "import"].iter().any(|ending| FileAccess::file_exists(&format!("{path}.{ending}")))
}

/// Whether a path's extension is particular to a class.
fn loads_only_as(class: &str, path: &str) -> bool {
    let loader = ResourceLoader::singleton();
    let lists = |class: &str| {
        let extensions = loader.get_recognized_extensions_for_type(class);
        extensions.as_slice().iter().any(|extension| has_extension(path, &extension.to_string()))
    };
    // The engine's general formats answer for every class, such as this unrelated one.
    lists(class) && !lists("Gradient")
}

fn has_script_class(resource: &Gd<Resource>, class: &str) -> bool {
    let mut scripts = std::iter::successors(resource.get_script(), |script: &Gd<Script>| {
        script.get_base_script()
    });
    scripts.any(|script| script.get_global_name() == class)
}
