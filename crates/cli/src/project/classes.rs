//! A project's global classes, autoloads and resource types, learnt from its text files.
//!
//! Godot's caches under `.godot` are not used: a fresh checkout has none.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use turmeric_compiler::Sources;
use turmeric_engine_api::{ADDON_CLASSES, AddonClass, Project, ProjectClass};
use turmeric_godot_types::script_header;

use super::Disk;
use crate::files;

/// What files load as, where they do not say so themselves.
const CLASSES_BY_EXTENSION: [(&[&str], &str); 10] = [
    (&["tscn", "scn", "glb", "gltf", "blend", "fbx", "dae"], "PackedScene"),
    (&["png", "jpg", "jpeg", "svg", "webp", "bmp", "tga", "exr", "hdr"], "Texture2D"),
    (&["wav", "ogg", "mp3"], "AudioStream"),
    (&["ttf", "otf", "woff", "woff2", "fnt"], "FontFile"),
    (&["obj"], "ArrayMesh"),
    (&["gdshader"], "Shader"),
    (&["json"], "JSON"),
    (&["gd"], "GDScript"),
    (&["tur"], "TurmericScript"),
    (&["rfnote"], "NoteResource"),
];

/// More than the first line of any text resource.
const HEADER_BYTES: u64 = 4096;

#[derive(Default)]
pub(super) struct Index {
    classes: BTreeMap<String, ProjectClass>,
    /// Each autoload's path or UID.
    autoloads: BTreeMap<String, String>,
    paths_by_uid: BTreeMap<String, String>,
    /// The class of each `defformat`, by its extensions.
    formats: BTreeMap<String, String>,
}

impl Index {
    fn scan(disk: &Disk) -> Self {
        let mut index = Self::default();
        for file in disk.files() {
            let path = disk.path_of(&file);
            let text = || disk.read(&path).unwrap_or_default();
            let class = match extension(&file).as_str() {
                "gd" => gdscript_class(&text()),
                "tur" => {
                    let header = script_header(&path, &text());
                    let extensions = header.format.into_iter().flat_map(|format| format.extensions);
                    let name = header.global_name;
                    index.formats.extend(extensions.filter_map(|it| Some((it, name.clone()?))));
                    name.map(|name| (name, String::new()))
                }
                other => {
                    let (uid, owner) = match other {
                        "uid" => {
                            (Some(text().trim().to_owned()), &path[..path.len() - ".uid".len()])
                        }
                        "import" => {
                            (attribute(&text(), "uid"), &path[..path.len() - ".import".len()])
                        }
                        "tscn" | "tres" => (attribute(&first_line(&file), "uid"), &*path),
                        _ => continue,
                    };
                    index.paths_by_uid.extend(uid.map(|uid| (uid, owner.to_owned())));
                    continue;
                }
            };
            index.classes.extend(
                class.map(|(name, base)| (name, ProjectClass { base, script: Some(path) })),
            );
        }
        index.autoloads = autoloads(&disk.read("res://project.godot").unwrap_or_default());
        index
    }
}

impl Disk {
    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::scan(self))
    }

    fn without_uid(&self, path: &str) -> Option<String> {
        match path.starts_with("uid://") {
            true => self.index().paths_by_uid.get(path).cloned(),
            false => Some(path.to_owned()),
        }
    }
}

fn native(class: &str) -> ProjectClass {
    ProjectClass { base: class.to_owned(), script: None }
}

fn addon_class(name: &str) -> Option<&'static AddonClass> {
    ADDON_CLASSES.iter().find(|class| class.name == name)
}

impl Project for Disk {
    fn class(&self, name: &str) -> Option<ProjectClass> {
        let ours = || addon_class(name).map(|class| native(class.parent));
        self.index().classes.get(name).cloned().or_else(ours)
    }

    fn autoload(&self, name: &str) -> Option<ProjectClass> {
        let script = self.without_uid(self.index().autoloads.get(name)?);
        Some(ProjectClass { base: "Node".into(), script })
    }

    fn resource(&self, path: &str) -> Option<ProjectClass> {
        let file = Some(self.file_at(&self.without_uid(path)?)).filter(|file| file.is_file())?;
        let extension = extension(&file);
        if let Some((_, class)) =
            CLASSES_BY_EXTENSION.iter().find(|(all, _)| all.contains(&&*extension))
        {
            return Some(native(class));
        }
        if let Some(class) = self.index().formats.get(&extension) {
            return self.class(class);
        }
        let header = match &*extension {
            "tres" => first_line(&file),
            _ => files::read(&file.with_added_extension("import")).unwrap_or_default(),
        };
        let scripted = attribute(&header, "script_class").and_then(|name| self.class(&name));
        Some(
            scripted.unwrap_or_else(|| {
                native(attribute(&header, "type").as_deref().unwrap_or("Resource"))
            }),
        )
    }

    fn names(&self) -> Vec<String> {
        self.index().classes.keys().chain(self.index().autoloads.keys()).cloned().collect()
    }

    fn members(&self, class: &str) -> Vec<String> {
        let members = addon_class(class).into_iter().flat_map(|class| class.members);
        members.map(|&member| member.to_owned()).collect()
    }
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn first_line(file: &Path) -> String {
    let reader = std::fs::File::open(file).map(|file| BufReader::new(file.take(HEADER_BYTES)));
    reader.ok().and_then(|reader| reader.lines().next()?.ok()).unwrap_or_default()
}

/// The value of the first `name="value"`.
fn attribute(text: &str, name: &str) -> Option<String> {
    let mut values =
        text.split_whitespace().filter_map(|word| word.strip_prefix(name)?.strip_prefix("=\""));
    Some(values.next()?.split('"').next()?.to_owned())
}

/// The autoloads that scripts may name, which `project.godot` marks with a star.
fn autoloads(settings: &str) -> BTreeMap<String, String> {
    let section = settings.lines().map(str::trim).skip_while(|line| *line != "[autoload]").skip(1);
    let entry = |line: &str| {
        let (name, value) = line.split_once('=')?;
        let path = value.trim().strip_prefix("\"*")?.strip_suffix('"')?;
        Some((name.trim().to_owned(), path.to_owned()))
    };
    section.take_while(|line| !line.starts_with('[')).filter_map(entry).collect()
}

/// A GDScript file's `class_name`, and the class that it extends.
fn gdscript_class(text: &str) -> Option<(String, String)> {
    let header = (text.trim_start_matches('\u{feff}').lines())
        .filter(|line| !line.starts_with(char::is_whitespace) && !line.starts_with("class "))
        .flat_map(|line| line.split('#').next().unwrap_or_default().split([' ', '\t', ';']));
    let words: Vec<&str> = header.filter(|word| !word.is_empty()).collect();
    let after = |keyword| words.windows(2).find(|pair| pair[0] == keyword).map(|pair| pair[1]);
    let base = match after("extends") {
        None => "RefCounted",
        // Another script's path or inner class: all that is sure is that it is an object.
        Some(base) if base.contains(['"', '\'', '.']) => "Object",
        Some(base) => base,
    };
    Some((after("class_name")?.to_owned(), base.to_owned()))
}
