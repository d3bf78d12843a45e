//! A catalog with no engine, worked out from a project's text files as the editor's scan would.
//!
//! Godot's caches under `.godot` are not used: a fresh checkout has none. Each list is made when
//! it is first needed, and kept until the owner of the files says that they have changed.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use turmeric_engine_api::{ADDON_CLASSES, AddonClass, Api, Base, ScriptHeader, api};

use crate::extensions::{self, NativeClasses, NativeMember};
use crate::settings::{self, Settings};
use crate::{
    Catalog, Files, Folder, GlobalClass, GlobalClasses, gdscript, listed_base, paths, resources,
    text_format,
};

/// What the loaders and importers of Godot and of our addons make of files.
const CLASSES_BY_EXTENSION: [(&[&str], &str); 8] = [
    (&["glb", "gltf", "blend", "fbx", "dae"], "PackedScene"),
    (&["png", "jpg", "jpeg", "svg", "webp", "bmp", "tga", "exr", "hdr"], "Texture2D"),
    (&["wav", "ogg", "mp3"], "AudioStream"),
    (&["ttf", "otf", "woff", "woff2", "fnt"], "FontFile"),
    (&["obj"], "ArrayMesh"),
    (&["gdshader"], "Shader"),
    (&["json"], "JSON"),
    (&["rfnote"], "NoteResource"),
];

#[derive(Default)]
pub struct Scan<F> {
    /// After a change, call [`Self::script_changed`] or [`Self::forget`].
    pub folder: F,
    lists: Lists,
}

#[derive(Default)]
struct Lists {
    paths: OnceLock<Vec<String>>,
    /// Of the scripts in both languages, by path.
    headers: OnceLock<BTreeMap<String, ScriptHeader>>,
    classes: OnceLock<GlobalClasses>,
    settings: OnceLock<Settings>,
    extensions: OnceLock<NativeClasses>,
    paths_by_uid: OnceLock<FxHashMap<String, String>>,
}

impl<F: Folder> Scan<F> {
    pub fn new(folder: F) -> Self {
        Self { folder, lists: Lists::default() }
    }

    /// Forgets every list, as any file may have changed.
    pub fn forget(&mut self) {
        self.lists = Lists::default();
    }

    /// Follows an edit of one script, without reading the others again.
    pub fn script_changed(&mut self, path: &str) {
        let Some(known) = self.lists.headers.get_mut().and_then(|all| all.get_mut(path)) else {
            return;
        };
        let header = header(&self.folder, path).unwrap_or_default();
        if std::mem::replace(known, header) != *known {
            self.lists.classes.take();
        }
    }

    pub(crate) fn paths(&self) -> &[String] {
        self.lists.paths.get_or_init(|| self.folder.paths())
    }

    pub fn headers(&self) -> &BTreeMap<String, ScriptHeader> {
        let entry = |path: &String| Some((path.clone(), header(&self.folder, path)?));
        self.lists.headers.get_or_init(|| self.paths().iter().filter_map(entry).collect())
    }

    /// The path of the script that a base stands for. `script_named` finds a global class's.
    fn base_path<'a>(
        &'a self,
        base: &'a Base,
        script_named: impl Fn(&str) -> Option<&'a str>,
    ) -> Option<&'a str> {
        match base {
            Base::Class(name) => script_named(name),
            Base::Path(uid) if paths::is_uid(uid) => self.paths_by_uid().get(uid).map(|it| &**it),
            Base::Path(path) => Some(path),
        }
    }

    fn list_classes(&self) -> GlobalClasses {
        let headers = self.headers();
        let scripts: FxHashMap<&str, &str> = (headers.iter())
            .filter_map(|(path, header)| Some((header.global_name.as_deref()?, path.as_str())))
            .collect();
        let header_of = |base: &Base| {
            headers.get(self.base_path(base, |name| scripts.get(name).copied())?).cloned()
        };
        let class = |(&name, &path): (&&str, &&str)| {
            let base = listed_base(&headers[path], header_of);
            (name.to_owned(), GlobalClass { path: path.to_owned(), base })
        };
        scripts.iter().map(class).collect()
    }

    pub fn settings(&self) -> &Settings {
        let read = || Settings::read(&self.folder.text(settings::PATH).unwrap_or_default());
        self.lists.settings.get_or_init(read)
    }

    /// The classes of other extensions, as the editor last found them.
    pub fn extensions(&self) -> &NativeClasses {
        let read = || extensions::read(&self.folder.text(extensions::PATH).unwrap_or_default());
        self.lists.extensions.get_or_init(read)
    }

    /// The members that such a class declares or has from others like it.
    fn extension_members(&self, class: &str) -> impl Iterator<Item = &(String, NativeMember)> {
        let all = self.extensions();
        let lineage = std::iter::successors(all.get(class), |class| all.get(&class.parent));
        lineage.take(all.len()).flat_map(|class| &class.members)
    }

    /// The path of the script that one extends.
    pub fn base_of(&self, script: &str) -> Option<&str> {
        let script_named = |name: &str| Some(self.global_classes().get(name)?.path.as_str());
        self.base_path(self.headers().get(script)?.base.as_ref()?, script_named)
    }

    fn paths_by_uid(&self) -> &FxHashMap<String, String> {
        let entry = |path: &String| {
            let (beside, text) = (path.rsplit_once('.')?.0, || self.folder.text(path));
            let (uid, owner) = match paths::extension(path).as_str() {
                "uid" => (text()?.trim_start_matches('\u{feff}').trim().to_owned(), beside),
                "import" => (text_format::remap_entry(&text()?, "uid")?, beside),
                "tscn" | "tres" | "scn" | "res" => {
                    (resources::embedded_uid(&self.folder, path)?, path.as_str())
                }
                _ => return None,
            };
            Some((uid, owner.to_owned()))
        };
        self.lists.paths_by_uid.get_or_init(|| self.paths().iter().filter_map(entry).collect())
    }
}

/// The header of a script in either language. One that cannot be read has an empty one.
fn header(files: &dyn Files, path: &str) -> Option<ScriptHeader> {
    match paths::extension(path).as_str() {
        "gd" => Some(gdscript::header(path, &files.text(path).unwrap_or_default())),
        "tur" => Some(files.script_header(path).unwrap_or_default()),
        _ => None,
    }
}

fn addon_class(name: &str) -> Option<&'static AddonClass> {
    ADDON_CLASSES.iter().find(|class| class.name == name)
}

impl<F: Folder> Catalog for Scan<F> {
    /// A binary file holds its own, and a checkout may lack the `.uid` files.
    const KNOWS_EVERY_UID: bool = false;

    /// With nothing to go by it is the newest, which has every name.
    fn api(&self) -> &'static Api {
        Api::of(self.settings().minor.unwrap_or(api::NEWEST))
    }

    fn files(&self) -> &dyn Files {
        &self.folder
    }

    fn global_classes(&self) -> &GlobalClasses {
        self.lists.classes.get_or_init(|| self.list_classes())
    }

    fn autoload_names(&self) -> Vec<String> {
        self.settings().autoloads.keys().cloned().collect()
    }

    fn autoload_setting(&self, name: &str) -> Option<String> {
        self.settings().autoloads.get(name).cloned()
    }

    fn path_of_uid(&self, uid: &str) -> Option<String> {
        self.paths_by_uid().get(uid).cloned()
    }

    fn native_parent(&self, class: &str) -> Option<String> {
        let listed = || Some(self.extensions().get(class)?.parent.clone());
        addon_class(class).map(|class| class.parent.to_owned()).or_else(listed)
    }

    fn native_members(&self, class: &str) -> Vec<String> {
        let members = addon_class(class).into_iter().flat_map(|class| class.members);
        let listed = self.extension_members(class).map(|(name, _)| name.clone());
        members.map(|&member| member.to_owned()).chain(listed).collect()
    }

    fn native_constant(&self, class: &str, name: &str) -> Option<i64> {
        self.extension_members(class).find_map(|member| match member {
            (own, NativeMember::Constant(value)) if own == name => Some(*value),
            _ => None,
        })
    }

    fn has_singleton(&self, class: &str) -> bool {
        self.extensions().get(class).is_some_and(|class| class.is_singleton)
    }

    fn class_of_extension(&self, extension: &str) -> Option<String> {
        let (_, class) = CLASSES_BY_EXTENSION.iter().find(|(all, _)| all.contains(&extension))?;
        Some((*class).to_owned())
    }
}
