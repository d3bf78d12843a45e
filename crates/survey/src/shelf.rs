//! A project's files on disk, each with what has been read from it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use turmeric_engine_api::ScriptHeader;
use turmeric_godot_types::script_header;
use turmeric_project::scene::{self, Damage, Scene};
use turmeric_project::{Files, Folder, extensions, paths};
use walkdir::WalkDir;

use crate::{Code, GdScript};

const SCHEME: &str = "res://";

/// A larger scene or resource is not read.
const MAX_SCENE_BYTES: u64 = 256 << 20;

/// The files under a folder, in order. As Godot does, it passes over hidden files and folders,
/// and folders that hold a `.gdignore`.
pub fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<PathBuf>> + use<> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        let is_ignored = || entry.file_type().is_dir() && entry.path().join(".gdignore").exists();
        entry.depth() == 0 || !(is_hidden || is_ignored())
    };
    (WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter())
        .filter_entry(is_wanted)
        // A link that is broken, or leads back to a folder above it, holds nothing to find.
        .filter(|entry| match entry {
            Ok(entry) => entry.file_type().is_file(),
            Err(error) => error.depth() == 0 || !error.path().is_some_and(Path::is_symlink),
        })
        .map(|entry| entry.map(walkdir::DirEntry::into_path))
}

/// Why a scene or a resource has been passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unread {
    Binary,
    TooLarge,
    Damaged(Damage),
}

impl std::fmt::Display for Unread {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Binary => write!(out, "it is binary; save it as text to have it checked"),
            Self::TooLarge => write!(out, "it is larger than {} MiB", MAX_SCENE_BYTES >> 20),
            Self::Damaged(Damage { line, cause }) => write!(out, "at line {line}, {cause}"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Shelf {
    pub root: Option<PathBuf>,
    files: BTreeMap<String, Entry>,
    /// The scenes that are open in the editor. One that has never been saved has no file.
    live: BTreeMap<String, Arc<Scene>>,
}

#[derive(Default)]
struct Entry {
    /// When the file was changed, and its size.
    stamp: Option<(SystemTime, u64)>,
    unsaved: Option<String>,
    header: OnceLock<Option<ScriptHeader>>,
    scene: OnceLock<Result<Arc<Scene>, Unread>>,
    gdscript: OnceLock<Option<Arc<GdScript>>>,
    code: OnceLock<Option<Arc<Code>>>,
    /// That of a small file, such as a `.uid`.
    short_text: OnceLock<Option<String>>,
}

impl Shelf {
    pub fn new(root: Option<PathBuf>) -> Self {
        Self { root, ..Self::default() }
    }

    pub fn refresh(&mut self) -> bool {
        let Some(root) = &self.root else { return false };
        let (mut former, mut has_changed) = (std::mem::take(&mut self.files), false);
        for file in walk(root).flatten().chain(self.file_at(extensions::PATH)) {
            let (Ok(inner), Ok(metadata)) = (file.strip_prefix(root), file.metadata()) else {
                continue;
            };
            let parts = Vec::from_iter(inner.iter().map(|part| part.to_string_lossy()));
            let path = format!("{SCHEME}{}", parts.join("/"));
            let stamp = metadata.modified().ok().map(|time| (time, metadata.len()));
            let mut entry = former.remove(&path).unwrap_or_default();
            if entry.stamp != stamp {
                (entry, has_changed) =
                    (Entry { stamp, unsaved: entry.unsaved, ..Entry::default() }, true);
            }
            self.files.insert(path, entry);
        }
        has_changed || !former.is_empty()
    }

    /// True if the file is the project's, and had another text.
    pub fn set_unsaved(&mut self, path: &str, text: Option<&str>) -> bool {
        let entry = self.files.get_mut(path).filter(|entry| entry.unsaved.as_deref() != text);
        let unsaved = text.map(String::from);
        entry
            .map(|entry| *entry = Entry { stamp: entry.stamp, unsaved, ..Entry::default() })
            .is_some()
    }

    pub fn set_live(&mut self, path: &str, scene: Option<Scene>) -> bool {
        let Some(mut scene) = scene else { return self.live.remove(path).is_some() };
        if let Some(Ok(saved)) = self.saved_scene(path) {
            scene.take_places_from(&saved);
        }
        let scene = Arc::new(scene);
        self.live.insert(path.to_owned(), scene.clone()) != Some(scene)
    }

    pub fn listed(&self) -> impl Iterator<Item = &str> {
        let unsaved = self.live.keys().filter(|path| !self.files.contains_key(*path));
        self.files.keys().chain(unsaved).map(String::as_str)
    }

    fn file_at(&self, path: &str) -> Option<PathBuf> {
        Some(self.root.as_ref()?.join(path.strip_prefix(SCHEME)?))
    }

    pub fn scene(&self, path: &str) -> Option<Result<Arc<Scene>, Unread>> {
        self.live.get(path).cloned().map(Ok).or_else(|| self.saved_scene(path))
    }

    fn saved_scene(&self, path: &str) -> Option<Result<Arc<Scene>, Unread>> {
        let is_text = match &*paths::extension(path) {
            "tscn" | "tres" | "escn" => true,
            "scn" => false,
            _ => return None,
        };
        let entry = self.files.get(path)?;
        let read = || {
            if entry.stamp.is_some_and(|(_, size)| size > MAX_SCENE_BYTES) {
                return Err(Unread::TooLarge);
            }
            let text = is_text.then(|| self.text(path).unwrap_or_default());
            let text = text.filter(|text| !text.starts_with("RSRC") && !text.starts_with("RSCC"));
            Ok(scene::read(path, &text.ok_or(Unread::Binary)?).map_err(Unread::Damaged)?.into())
        };
        Some(entry.scene.get_or_init(read).clone())
    }

    pub fn gdscript(&self, path: &str) -> Option<Arc<GdScript>> {
        let read = || Some(GdScript::read(&self.text(path)?)?.into());
        self.files.get(path)?.gdscript.get_or_init(read).clone()
    }

    pub fn code(&self, path: &str) -> Option<Arc<Code>> {
        let read = || Some(Code::new(path, &self.text(path)?).into());
        self.files.get(path)?.code.get_or_init(read).clone()
    }
}

impl Files for Shelf {
    /// The disk of Windows and of macOS ignores letter case, and an exported game does not.
    fn has_resource(&self, path: &str) -> bool {
        let is_on_disk = |file: PathBuf| {
            file.exists() && turmeric_project::letter_case::check(path, || Some(file)).is_ok()
        };
        self.files.contains_key(path) || self.file_at(path).is_some_and(is_on_disk)
    }

    /// Godot reads a scene despite bad bytes.
    fn text(&self, path: &str) -> Option<String> {
        const SHORT: u64 = 256;
        let read =
            || Some(String::from_utf8_lossy(&std::fs::read(self.file_at(path)?).ok()?).into());
        match self.files.get(path)? {
            Entry { unsaved: Some(text), .. } => Some(text.clone()),
            Entry { stamp: Some((_, ..SHORT)), short_text, .. } => {
                short_text.get_or_init(read).clone()
            }
            _ => read(),
        }
    }

    fn first_bytes(&self, path: &str, count: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![];
        File::open(self.file_at(path)?).ok()?.take(count as u64).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    fn script_header(&self, path: &str) -> Option<ScriptHeader> {
        let read = || Some(script_header(path, &self.text(path)?));
        let entry = self.files.get(path).filter(|_| paths::extension(path) == "tur")?;
        entry.header.get_or_init(read).clone()
    }
}

impl Folder for Shelf {
    fn paths(&self) -> Vec<String> {
        self.files.keys().cloned().collect()
    }
}
