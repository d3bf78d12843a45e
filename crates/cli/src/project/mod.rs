//! Files on disk as the compiler sees them.
//!
//! Inside a Godot project a file is known by its `res://` path, so that it is one module however
//! it is reached. Any other file is known by its own path.

mod classes;

use std::any::Any;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use turmeric_compiler::Sources;

use self::classes::Index;
use crate::files;

const SCHEME: &str = "res://";

#[derive(Default)]
pub struct Disk {
    /// The folder that holds `project.godot`.
    root: Option<PathBuf>,
    /// Texts that an editor has not saved, by the compiler's path.
    unsaved: HashMap<String, String>,
    index: OnceLock<Index>,
    /// Each file that has been read or looked for, and the folder that it is in, as they were then.
    seen: Mutex<HashMap<PathBuf, Stamp>>,
}

/// When a file was changed, and its size. Nothing for one that is missing.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// The folder of the Godot project that a file is in.
pub fn root_of(file: &Path) -> Option<PathBuf> {
    absolute(file)
        .ancestors()
        .find(|folder| folder.join("project.godot").is_file())
        .map(Path::to_owned)
}

/// Without `..`, and without following links, which may lead out of a project that holds them.
fn absolute(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        match part {
            std::path::Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}

impl Disk {
    pub fn new(root: Option<PathBuf>) -> Self {
        Self { root, ..Self::default() }
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// The path that the compiler knows a file by.
    pub fn path_of(&self, file: &Path) -> String {
        let whole = absolute(file);
        let inner = self.root().and_then(|root| whole.strip_prefix(root).ok());
        match inner.filter(|_| !files::is_standard_input(file)) {
            Some(inner) => {
                let parts: Vec<_> = inner.iter().map(|part| part.to_string_lossy()).collect();
                format!("{SCHEME}{}", parts.join("/"))
            }
            None => files::title(file).replace(std::path::MAIN_SEPARATOR, "/"),
        }
    }

    /// The file that one of the compiler's paths stands for.
    pub fn file_at(&self, path: &str) -> PathBuf {
        match (self.root(), path.strip_prefix(SCHEME)) {
            (Some(root), Some(inner)) => root.join(inner),
            _ => path.into(),
        }
    }

    /// One of the compiler's paths as a terminal should show it.
    pub fn shown(&self, path: &str) -> String {
        let file = self.file_at(path);
        let here = std::env::current_dir().ok().filter(|_| path.starts_with(SCHEME));
        here.and_then(|here| file.strip_prefix(here).ok()).unwrap_or(&file).display().to_string()
    }

    /// Lets a text stand for a file, or with `None` goes back to the file.
    pub fn set_unsaved(&mut self, path: &str, text: Option<String>) {
        match text {
            Some(text) => self.unsaved.insert(path.to_owned(), text),
            None => self.unsaved.remove(path),
        };
    }

    /// Forgets which classes and autoloads the project has, as its files may have changed.
    pub fn rescan(&mut self) {
        self.index.take();
        self.seen = Mutex::default();
    }

    /// Whether anything that has been read since the last [`Self::rescan`] seems to differ now.
    pub fn has_changed(&self) -> bool {
        self.seen.lock().is_ok_and(|seen| seen.iter().any(|(file, then)| stamp(file) != *then))
    }

    /// Every file of the project.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.root().into_iter().flat_map(files::walk).flatten()
    }
}

impl Sources for Disk {
    fn answer(&self, question: &mut dyn Any) {
        turmeric_godot_types::answer(self, question);
    }

    fn read(&self, path: &str) -> Result<String, String> {
        if let Some(text) = self.unsaved.get(path) {
            return Ok(text.clone());
        }
        if path.starts_with(SCHEME) && self.root.is_none() {
            return Err("no folder above this file holds `project.godot`".into());
        }
        let file = self.file_at(path);
        if let Ok(mut seen) = self.seen.lock() {
            for watched in file.ancestors().take(2) {
                seen.entry(watched.to_owned()).or_insert_with(|| stamp(watched));
            }
        }
        files::read(&file).map_err(|error| error.to_string())
    }
}
