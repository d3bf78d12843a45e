//! A whole project as it lies in its folder: every scene, every script in any language, and how they
//! use each other. `gdtur` and the editor read through it, and a game never does.
//!
//! Each file is read when it is first needed, and kept until [`Survey::refresh`] finds it changed.
//! An editor lays its unsaved texts and scenes over the files.

mod code;
mod gdscript;
mod links;
mod shelf;
mod tree;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use code::{Code, Making};
pub use gdscript::{GdMember, GdScript};
pub use links::{Links, Spot};
pub use shelf::{Unread, walk};
pub use tree::{Node, Search};
use turmeric_project::extensions::NativeClasses;
use turmeric_project::scene::{External, Scene};
use turmeric_project::settings::Settings;
use turmeric_project::{Catalog, Files, GlobalClass, Scan, paths};

use code::Corpus;
use shelf::Shelf;

/// The default one is of no project, and has no files.
#[derive(Default)]
pub struct Survey {
    scan: Scan<Shelf>,
    links: OnceLock<Links>,
    corpus: OnceLock<Corpus>,
}

impl Survey {
    /// `root` is the folder that holds `project.godot`.
    pub fn new(root: Option<PathBuf>) -> Self {
        let mut survey = Self { scan: Scan::new(Shelf::new(root)), ..Self::default() };
        survey.refresh();
        survey
    }

    /// Looks at the disk again. True if any file has come, gone or changed.
    pub fn refresh(&mut self) -> bool {
        let has_changed = self.scan.folder.refresh();
        if has_changed {
            self.scan.forget();
            (self.links, self.corpus) = Default::default();
        }
        has_changed
    }

    /// Lets a text stand for a file, or with `None` goes back to the file.
    pub fn set_unsaved(&mut self, path: &str, text: Option<&str>) {
        let header = self.scan.folder.script_header(path);
        if !self.scan.folder.set_unsaved(path, text) {
            return;
        }
        self.corpus.take();
        if paths::extension(path) != "tur" || self.scan.folder.script_header(path) != header {
            self.scan.forget();
            self.links.take();
        }
    }

    /// The same for a scene that is open in Godot's editor. True if it differs from the last one.
    pub fn set_live_scene(&mut self, path: &str, scene: Option<Scene>) -> bool {
        let has_changed = self.scan.folder.set_live(path, scene);
        if has_changed {
            self.links.take();
        }
        has_changed
    }

    /// Whether it is of a project, so that what it lacks is missing.
    pub fn is_project(&self) -> bool {
        self.scan.folder.root.is_some()
    }

    pub fn settings(&self) -> &Settings {
        self.scan.settings()
    }

    pub fn extension_classes(&self) -> &NativeClasses {
        self.scan.extensions()
    }

    /// Every file's path, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.scan.folder.listed()
    }

    /// Whether a file or a folder is there under this very spelling, be it one that Godot passes over.
    pub fn has_file(&self, path: &str) -> bool {
        self.scan.folder.has_resource(path)
    }

    /// The path of a file that differs from this one only in letter case.
    pub fn respelt(&self, path: &str) -> Option<&str> {
        self.links().paths_in_lower_case.get(&path.to_lowercase()).map(String::as_str)
    }

    pub fn text(&self, path: &str) -> Option<String> {
        self.scan.folder.text(path)
    }

    /// The path that a path or a UID stands for.
    pub fn path_at(&self, location: &str) -> Option<String> {
        match paths::is_uid(location) {
            true => self.scan.path_of_uid(location),
            false => Some(location.to_owned()),
        }
    }

    /// The UID of a text scene.
    pub fn uid_of(&self, scene: &str) -> Option<String> {
        self.scene(scene)?.ok()?.uid.clone()
    }

    /// Whether some file may have a UID that cannot be read, as a compressed resource does.
    pub fn may_hide_uids(&self) -> bool {
        const BINARY: [&str; 7] = ["res", "scn", "material", "mesh", "anim", "theme", "shape"];
        let is_hiding = |path: &str| match &*paths::extension(path) {
            "res" | "scn" => self.scan.folder.first_bytes(path, 4).as_deref() != Some(b"RSRC"),
            other => BINARY.contains(&other),
        };
        self.paths().any(is_hiding)
    }

    /// The file that the engine would load for a scene's reference.
    pub fn resolve(&self, external: &External) -> String {
        let by_uid = external.uid.as_ref().and_then(|uid| self.scan.path_of_uid(uid));
        by_uid.filter(|path| self.has_file(path)).unwrap_or_else(|| external.path.clone())
    }

    /// A scene or a text resource. `None` if there is no such file, or it is of another kind.
    pub fn scene(&self, path: &str) -> Option<Result<Arc<Scene>, Unread>> {
        self.scan.folder.scene(path)
    }

    pub fn gdscript(&self, path: &str) -> Option<Arc<GdScript>> {
        self.scan.folder.gdscript(path)
    }

    pub fn global_class(&self, name: &str) -> Option<&GlobalClass> {
        self.scan.global_classes().get(name)
    }

    pub fn global_name_of(&self, script: &str) -> Option<&str> {
        self.scan.headers().get(script)?.global_name.as_deref()
    }

    /// The path of the script that one extends, in either language.
    pub fn base_of(&self, script: &str) -> Option<&str> {
        self.scan.base_of(script)
    }

    pub fn links(&self) -> &Links {
        self.links.get_or_init(|| Links::read(self))
    }

    fn scripts(&self) -> impl Iterator<Item = &str> {
        self.paths()
            .filter(|path| matches!(&*paths::extension(path), "tur" | "sweet" | "gd" | "cs"))
    }

    /// The scripts, in any language, that have a word outside their comments.
    pub fn scripts_with(&self, word: &str) -> impl Iterator<Item = &Code> + use<'_> {
        self.corpus().with_word(word)
    }

    /// What all scripts give a function such as `add_to_group` as its first argument.
    pub fn making(&self, function: &'static str) -> Arc<Making> {
        self.corpus().making(function)
    }

    fn corpus(&self) -> &Corpus {
        self.corpus.get_or_init(|| {
            let files = self.scripts().filter_map(|path| self.scan.folder.code(path));
            let built_in = self.links().built_in_code.iter();
            Corpus::new(files.chain(built_in.map(|text| Code::new("", text).into())).collect())
        })
    }
}
