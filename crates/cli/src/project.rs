//! Files on disk as the compiler sees them.
//!
//! Inside a Godot project a file is known by its `res://` path, so that it is one module however
//! it is reached. Any other file is known by its own path.

use std::any::Any;
use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use turmeric_compiler::Sources;
use turmeric_engine_api::ScriptHeader;
use turmeric_godot_types::script_header;
use turmeric_project::{Files, Folder, Reader, Scan, letter_case, saved_use};

use crate::files;

const SCHEME: &str = "res://";

#[derive(Default)]
pub struct Disk(Reader<Scan<DiskFolder>>);

#[derive(Default)]
struct DiskFolder {
    /// The folder that holds `project.godot`.
    root: Option<PathBuf>,
    /// Texts that an editor has not saved, by the compiler's path.
    unsaved: HashMap<String, String>,
    /// Each file that has been read or looked for, and the folders above it, as they were then.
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
        Self(Reader(Scan::new(DiskFolder { root, ..DiskFolder::default() })))
    }

    fn scan(&mut self) -> &mut Scan<DiskFolder> {
        &mut self.0.0
    }

    fn folder(&self) -> &DiskFolder {
        &self.0.0.folder
    }

    /// The path that the compiler knows a file by.
    pub fn path_of(&self, file: &Path) -> String {
        self.folder().path_of(file)
    }

    /// The file that one of the compiler's paths stands for.
    pub fn file_at(&self, path: &str) -> PathBuf {
        self.folder().file_at(path)
    }

    /// One of the compiler's paths as a terminal should show it.
    pub fn shown(&self, path: &str) -> String {
        let file = self.file_at(path);
        let here = std::env::current_dir().ok().filter(|_| path.starts_with(SCHEME));
        here.and_then(|here| file.strip_prefix(here).ok()).unwrap_or(&file).display().to_string()
    }

    /// Lets a text stand for a file, or with `None` goes back to the file.
    pub fn set_unsaved(&mut self, path: &str, text: Option<String>) {
        let unsaved = &mut self.scan().folder.unsaved;
        match text {
            Some(text) => unsaved.insert(path.to_owned(), text),
            None => unsaved.remove(path),
        };
        self.scan().script_changed(path);
    }

    /// Forgets which classes and autoloads the project has, as its files may have changed.
    pub fn rescan(&mut self) {
        self.scan().forget();
        self.scan().folder.seen = Mutex::default();
    }

    /// Whether anything that has been read since the last [`Self::rescan`] seems to differ now.
    pub fn has_changed(&self) -> bool {
        let seen = self.folder().seen.lock();
        seen.is_ok_and(|seen| seen.iter().any(|(file, then)| stamp(file) != *then))
    }

    /// Every file of the project.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.folder().files()
    }

    /// Where a scene or a resource names a member of a script, as a path and a line.
    pub fn saved_use(&self, script: &str, member: &str) -> Option<(String, usize)> {
        saved_use(&self.0.0, script, member)
    }
}

impl Sources for Disk {
    fn answer(&self, question: &mut dyn Any) {
        turmeric_godot_types::answer(&self.0, question);
    }

    fn read(&self, path: &str) -> Result<String, String> {
        self.folder().read(path)
    }
}

impl DiskFolder {
    fn path_of(&self, file: &Path) -> String {
        let whole = absolute(file);
        let inner = self.root.as_deref().and_then(|root| whole.strip_prefix(root).ok());
        match inner.filter(|_| !files::is_standard_input(file)) {
            Some(inner) => {
                let parts: Vec<_> = inner.iter().map(|part| part.to_string_lossy()).collect();
                format!("{SCHEME}{}", parts.join("/"))
            }
            None => files::title(file).replace(std::path::MAIN_SEPARATOR, "/"),
        }
    }

    fn file_at(&self, path: &str) -> PathBuf {
        match (self.root.as_deref(), path.strip_prefix(SCHEME)) {
            (Some(root), Some(inner)) => root.join(inner),
            _ => path.into(),
        }
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.root.as_deref().into_iter().flat_map(files::walk).flatten()
    }

    fn read(&self, path: &str) -> Result<String, String> {
        if let Some(text) = self.unsaved.get(path) {
            return Ok(text.clone());
        }
        if path.starts_with(SCHEME) && self.root.is_none() {
            return Err("no folder above this file holds `project.godot`".into());
        }
        let file = self.watched(path);
        letter_case::check(path, || Some(file.clone()))?;
        files::read(&file).map_err(|error| error.to_string())
    }

    /// The file at a path, noted for [`Disk::has_changed`].
    fn watched(&self, path: &str) -> PathBuf {
        let file = self.file_at(path);
        self.watch(file.ancestors().take(2));
        file
    }

    fn watch<'a>(&self, files: impl Iterator<Item = &'a Path>) {
        let Ok(mut seen) = self.seen.lock() else { return };
        for file in files {
            if !seen.contains_key(file) {
                seen.insert(file.to_owned(), stamp(file));
            }
        }
    }
}

impl Files for DiskFolder {
    fn has_resource(&self, path: &str) -> bool {
        self.watched(path).is_file()
    }

    /// Unlike a source file, a scene has no limit on its size, and Godot reads it despite bad bytes.
    fn text(&self, path: &str) -> Option<String> {
        let saved =
            || Some(String::from_utf8_lossy(&std::fs::read(self.watched(path)).ok()?).into());
        self.unsaved.get(path).cloned().or_else(saved)
    }

    fn first_bytes(&self, path: &str, count: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![];
        File::open(self.watched(path)).ok()?.take(count as u64).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    fn script_header(&self, path: &str) -> Option<ScriptHeader> {
        Some(script_header(path, &self.read(path).ok()?))
    }
}

impl Folder for DiskFolder {
    fn paths(&self) -> Vec<String> {
        let is_inside = |folder: &&Path| self.root.iter().any(|root| folder.starts_with(root));
        let listed = |file: PathBuf| {
            // A new file shows as a change of its folder.
            self.watch(file.ancestors().skip(1).take_while(is_inside));
            self.path_of(&file)
        };
        self.files().map(listed).collect()
    }
}
