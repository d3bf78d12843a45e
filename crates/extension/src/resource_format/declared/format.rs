//! One `defformat` as a format of the kit.

use std::sync::Arc;

use formats::{Dependency, Failure, Format, Origin, Renames, Result};
use godot::classes::{ResourceLoader, Script};
use godot::global::Error;
use godot::prelude::*;
use parking_lot::Mutex;
use turmeric_engine_api::{FORMAT_RESOURCE, FormatSpec};
use turmeric_godot_ffi::Shared;
use turmeric_godot_host::files::{FormatFile, guard};
use turmeric_godot_types::script_header;

use super::references;
use super::resource::FormatResource;

#[derive(Clone)]
pub struct Declared(Arc<Description>);

pub struct Description {
    pub script_path: String,
    class_name: String,
    pub spec: FormatSpec,
    /// Whether any registered format loads a path.
    has_format: fn(&str) -> bool,
    /// Kept from its first use, so that no later file has to compile it again.
    script: Mutex<Option<Shared<Gd<Script>>>>,
}

impl std::ops::Deref for Declared {
    type Target = Description;

    fn deref(&self) -> &Description {
        &self.0
    }
}

impl Declared {
    /// The format that a script's text declares, if it does.
    pub fn read(
        script_path: &str,
        text: &str,
        script: Option<Gd<Script>>,
        has_format: fn(&str) -> bool,
    ) -> Option<Self> {
        let header = script_header(script_path, text);
        Some(Self(Arc::new(Description {
            script_path: script_path.to_owned(),
            class_name: header.global_name?,
            spec: header.format?,
            has_format,
            script: Mutex::new(script.map(Shared)),
        })))
    }

    /// The script, if the format has used it.
    pub fn kept_script(&self) -> Option<Gd<Script>> {
        self.script.lock().as_deref().cloned()
    }

    pub fn script(&self) -> Option<Gd<Script>> {
        let mut loader = ResourceLoader::singleton();
        let cached = loader.get_cached_ref(&self.script_path).and_then(|it| it.try_cast().ok());
        // A script that is still being loaded is not cached, and the loader would refuse it.
        let script: Gd<Script> = (cached.or_else(|| self.kept_script()))
            .or_else(|| loader.load(&self.script_path)?.try_cast().ok())?;
        let _released_after_the_lock = self.script.lock().replace(Shared(script.clone()));
        Some(script)
    }

    fn new_resource(&self) -> Result<Gd<Resource>> {
        let script = self.script().filter(|script| script.can_instantiate());
        let resource =
            script.and_then(|mut script| script.try_call("new", &[]).ok()?.try_to().ok());
        resource.ok_or_else(|| self.is_broken())
    }

    fn is_broken(&self) -> Failure {
        let cause = format!("the script of its format, '{}', does not compile", self.script_path);
        Failure::new(Error::ERR_CANT_CREATE, cause)
    }

    /// A file with the options of the code that is running, which may be older than the script's text.
    pub(super) fn new_file(&self, resource: &Gd<Resource>) -> Result<Gd<FormatFile>> {
        let given = resource.clone().try_call("_new_file", &[]).ok();
        given.and_then(|file| file.try_to().ok()).ok_or_else(|| self.is_broken())
    }

    /// Gives a resource the value that a file holds.
    pub(super) fn fill(
        &self,
        resource: &Gd<Resource>,
        bytes: &[u8],
        origin: &Origin,
    ) -> Result<()> {
        let file = self.new_file(resource)?;
        file.bind().open(bytes, origin.path(), origin.cache_mode());
        let called = resource.clone().try_call("_take_file", &[file.to_variant()]);
        let outcome = file.bind().finish();
        called.map_err(|_| self.is_broken()).and(outcome)
    }
}

impl Format for Declared {
    type Resource = Resource;

    fn extensions(&self) -> &[impl AsRef<str>] {
        &self.spec.extensions
    }

    fn size_limit(&self) -> u64 {
        self.spec.size_limit as u64
    }

    fn decode(&self, bytes: &[u8], origin: &Origin) -> Result<Gd<Resource>> {
        let resource = self.new_resource()?;
        self.fill(&resource, bytes, origin)?;
        Ok(resource)
    }

    fn encode(&self, resource: &Gd<Resource>) -> Result<Vec<u8>> {
        let file = self.new_file(resource)?;
        resource
            .clone()
            .try_call("_put_file", &[file.to_variant()])
            .map_err(|_| self.is_broken())?;
        file.bind().take_bytes()
    }

    fn dependencies(&self, bytes: &[u8], _path: &str) -> Result<Vec<Dependency>> {
        references::list(bytes, &self.spec)
    }

    fn rename_dependencies(&self, bytes: &[u8], _path: &str, renames: &Renames) -> Result<Vec<u8>> {
        references::rename(bytes, &self.spec, renames)
    }

    fn keeps_backup(&self) -> bool {
        self.spec.keeps_backup
    }

    fn allows_empty_files(&self) -> bool {
        false
    }

    fn keeping(&self, path: &str) -> formats::Keeping {
        let is_doubtful = guard::is_doubtful(&self.spec, path);
        guard::keeping(&self.spec, path, is_doubtful && formats::is_unreadable(self, path))
    }

    fn before_save(&self, resource: &Gd<Resource>, path: &str) -> Result<()> {
        FormatResource::check_is_whole(resource)?;
        guard::check_replaceable(self.new_file(resource)?.bind().spec, path)
    }

    fn resource_type(&self) -> StringName {
        FORMAT_RESOURCE.into()
    }

    fn script_class(&self) -> Option<GString> {
        Some(GString::from(&self.class_name))
    }

    /// The exports of a script that extends the format's would be lost.
    fn accepts(&self, resource: &Gd<Resource>) -> bool {
        resource.get_script().is_some_and(|script| {
            script.get_path() == self.script_path.as_str() || self.kept_script() == Some(script)
        })
    }

    fn is_plain_data(&self, path: &str) -> bool {
        (self.has_format)(path)
    }
}
