//! A `ResourceFormat` object, seen by the kit as a format.

use std::rc::Rc;
use std::sync::Arc;

use formats::{Dependency, Failure, Format, ImportOption, Origin, Renames, Result, text};
use godot::builtin::{AnyArray, AnyDictionary};
use godot::classes::resource_loader::CacheMode;
use godot::classes::{ClassDb, FileAccess, ResourceLoader, Script};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use turmeric_godot_ffi::Shared;

use super::class::ResourceFormat;
use super::script_errors;
use super::step::Step;
use crate::project::global_classes;

#[derive(Clone)]
pub(super) struct Scripted(Arc<Description>);

/// What a script says of its format, asked once, so that recognising a file runs no script.
pub(super) struct Description {
    pub object: Shared<Gd<ResourceFormat>>,
    pub extensions: Vec<String>,
    pub native_class: StringName,
    resource_script: Option<Shared<Gd<Script>>>,
    pub is_imported: bool,
    /// Whether any registered format loads a path.
    has_format: fn(&str) -> bool,
    import_options: Shared<Vec<ImportOption>>,
    size_limit: u64,
    keeps_backup: bool,
    allows_empty_files: bool,
}

impl Description {
    pub fn resource_script(&self) -> Option<&Gd<Script>> {
        self.resource_script.as_deref()
    }
}

impl std::ops::Deref for Scripted {
    type Target = Description;

    fn deref(&self) -> &Description {
        &self.0
    }
}

impl Scripted {
    pub fn describe(object: Gd<ResourceFormat>, has_format: fn(&str) -> bool) -> Result<Self> {
        formats::guarded(|| {
            script_errors::listen();
            let this = || object.clone();
            let extensions = strings(&ResourceFormat::get_extensions(this())).unwrap_or_default();
            let extensions: Vec<_> =
                extensions.iter().map(|name| name.trim_start_matches('.').to_lowercase()).collect();
            if extensions.is_empty() || extensions.iter().any(String::is_empty) {
                return Err(misdeclared("_get_extensions must give an array of file extensions"));
            }
            let size_limit = u64::try_from(ResourceFormat::get_size_limit(this()))
                .ok()
                .filter(|&limit| limit > 0);
            let (native_class, resource_script) =
                resource_type(&ResourceFormat::get_resource_type(this()))?;
            Ok(Self(Arc::new(Description {
                has_format,
                extensions,
                native_class,
                resource_script: resource_script.map(Shared),
                size_limit: size_limit
                    .ok_or_else(|| misdeclared("_get_size_limit must be above zero"))?,
                is_imported: ResourceFormat::is_imported(this()),
                import_options: Shared(import_options(
                    &ResourceFormat::get_import_options(this()),
                )?),
                keeps_backup: ResourceFormat::keeps_backup(this()),
                allows_empty_files: ResourceFormat::allows_empty_files(this()),
                object: Shared(this()),
            })))
        })
    }

    fn step(&self, path: &str, usual_code: Error) -> Step {
        let format = self.clone();
        Step {
            loader: Rc::new(move |step, dependency| {
                Origin::new(&format, &step.path, step.cache_mode).load(dependency)
            }),
            path: path.to_owned(),
            cache_mode: CacheMode::REUSE,
            options: Vec::new(),
            usual_code,
        }
    }

    /// The bytes of a file from what a script's method gave for them.
    fn content(&self, method: &str, given: &Variant) -> Result<Vec<u8>> {
        let bytes = match given.get_type() {
            VariantType::PACKED_BYTE_ARRAY => given.to::<PackedByteArray>().to_vec(),
            VariantType::STRING => text::from_engine(&given.to())?.into_bytes(),
            _ => {
                return Err(Failure::invalid_data(format!(
                    "{method} gave neither a PackedByteArray nor a String"
                )));
            }
        };
        if bytes.is_empty() && !self.allows_empty_files {
            let cause = format!(
                "{method} gave nothing, as it does after a script error (see _allows_empty_files)"
            );
            return Err(Failure::invalid_data(cause));
        }
        Ok(bytes)
    }
}

impl Format for Scripted {
    type Resource = Resource;

    fn extensions(&self) -> &[impl AsRef<str>] {
        &self.extensions
    }

    fn size_limit(&self) -> u64 {
        self.size_limit
    }

    fn decode(&self, bytes: &[u8], origin: &Origin) -> Result<Gd<Resource>> {
        let chosen = |name: &str| Ok((name.to_owned(), origin.option(name)?));
        let options = self.import_options.iter().map(|option| chosen(option.name()));
        let (cache_mode, options) = (origin.cache_mode(), options.collect::<Result<_>>()?);
        let step =
            Step { cache_mode, options, ..self.step(origin.path(), Error::ERR_FILE_CORRUPT) };
        let given = step.run(|| ResourceFormat::decode(self.object.0.clone(), bytes.into()))?;
        let resource = given
            .try_to::<Gd<Resource>>()
            .map_err(|_| Failure::corrupt("_decode gave no resource"))?;
        if !self.accepts(&resource) {
            return Err(Failure::invalid_data(
                "_decode gave a resource that is not of the format's type",
            ));
        }
        if !resource.get_path().is_empty() {
            return Err(Failure::invalid_data(format!(
                "_decode gave '{}', not a new resource",
                resource.get_path()
            )));
        }
        Ok(resource)
    }

    fn encode(&self, resource: &Gd<Resource>) -> Result<Vec<u8>> {
        let step = self.step("", Error::ERR_INVALID_DATA);
        self.content(
            "_encode",
            &step.run(|| ResourceFormat::encode(self.object.0.clone(), resource.clone()))?,
        )
    }

    fn import_options(&self) -> Vec<ImportOption> {
        self.import_options.0.clone()
    }

    fn dependencies(&self, bytes: &[u8], path: &str) -> Result<Vec<Dependency>> {
        let step = self.step(path, Error::ERR_FILE_CORRUPT);
        let given =
            step.run(|| ResourceFormat::get_dependencies(self.object.0.clone(), bytes.into()))?;
        let entries = strings(&given)
            .ok_or_else(|| Failure::corrupt("_get_dependencies gave no array of strings"))?;
        let dependency = |entry: &String| {
            let (path, class) = entry.split_once("::").unwrap_or((entry, ""));
            Dependency::new(path).of_class(class)
        };
        Ok(entries.iter().map(dependency).collect())
    }

    fn rename_dependencies(&self, bytes: &[u8], path: &str, renames: &Renames) -> Result<Vec<u8>> {
        let renames =
            renames.iter().map(|(old, new)| (old.to_variant(), new.to_variant())).collect();
        let step = self.step(path, Error::ERR_FILE_CORRUPT);
        let given = step.run(|| {
            ResourceFormat::rename_dependencies(self.object.0.clone(), bytes.into(), renames)
        })?;
        self.content("_rename_dependencies", &given)
    }

    fn keeps_backup(&self) -> bool {
        self.keeps_backup
    }

    fn allows_empty_files(&self) -> bool {
        self.allows_empty_files
    }

    fn before_save(&self, _resource: &Gd<Resource>, path: &str) -> Result<()> {
        if !self.object.has_method("_before_overwrite") || !FileAccess::file_exists(path) {
            return Ok(());
        }
        let bytes = formats::loading::read(path, self.size_limit)?;
        self.step(path, Error::ERR_INVALID_DATA)
            .run(|| ResourceFormat::before_overwrite(self.object.0.clone(), bytes))
    }

    fn resource_type(&self) -> StringName {
        self.native_class.clone()
    }

    fn script_class(&self) -> Option<GString> {
        Some(GString::from(&self.resource_script()?.get_global_name()))
            .filter(|name| !name.is_empty())
    }

    fn accepts(&self, resource: &Gd<Resource>) -> bool {
        let mut scripts =
            std::iter::successors(resource.get_script(), |script| script.get_base_script());
        resource.is_class(&GString::from(&self.native_class))
            && self.resource_script().is_none_or(|wanted| scripts.any(|script| script == *wanted))
    }

    fn is_plain_data(&self, path: &str) -> bool {
        (self.has_format)(path)
    }
}

fn misdeclared(cause: impl Into<String>) -> Failure {
    Failure::new(Error::ERR_INVALID_DECLARATION, cause)
}

fn strings(given: &Variant) -> Option<Vec<String>> {
    let strings = given.try_to_relaxed::<PackedStringArray>().ok()?;
    Some(strings.as_slice().iter().map(GString::to_string).collect())
}

/// The options that `_get_import_options` means.
fn import_options(given: &Variant) -> Result<Vec<ImportOption>> {
    const KEYS: [&str; 4] = ["name", "default_value", "property_hint", "hint_string"];
    let option = |entry: Variant| {
        let entry = entry.try_to::<AnyDictionary>().ok()?;
        let mut values = KEYS.map(|_| None);
        for (key, value) in entry.iter_shared() {
            let key = key.to_string().replace('-', "_");
            values[KEYS.iter().position(|known| *known == key)?] = Some(value);
        }
        let [name, default, hint, hint_string] = values;
        let hint = hint.map_or(Some(PropertyHint::NONE), |hint| hint.try_to().ok())?;
        let hint_string = hint_string.map(|text| text.to_string()).unwrap_or_default();
        Some(ImportOption::new(name?.to_string(), default?).with_hint(hint, hint_string))
    };
    let entries = given.try_to::<AnyArray>().ok();
    entries.and_then(|entries| entries.iter_shared().map(option).collect()).ok_or_else(|| {
        misdeclared(
            "_get_import_options must give an array of dictionaries, each with name and \
             default_value, and perhaps property_hint and hint_string",
        )
    })
}

/// The engine class, and the script if there is one, that `_get_resource_type` means.
fn resource_type(given: &Variant) -> Result<(StringName, Option<Gd<Script>>)> {
    let name = given.try_to_relaxed::<GString>().unwrap_or_default();
    let script = given.try_to::<Gd<Script>>().ok().or_else(|| {
        let path = global_classes().get(&name.to_string())?.path.clone();
        ResourceLoader::singleton().load(&path)?.try_cast().ok()
    });
    let native_class = script
        .as_ref()
        .map_or_else(|| StringName::from(&name), |script| script.get_instance_base_type());
    let classes = ClassDb::singleton();
    if !classes.class_exists(&native_class) || !classes.is_parent_class(&native_class, "Resource") {
        return Err(misdeclared(format!(
            "_get_resource_type gave '{given}', which is not a kind of Resource"
        )));
    }
    Ok((native_class, script))
}
