//! A project as its files describe it, for checking scripts with no engine running.

use rustc_hash::FxHashMap;
use turmeric_engine_api::{Base, Project, ProjectClass};

use super::script_header;
use crate::Sources;
use crate::declare::paths;

/// The classes that the engine's importers and loaders give, by extension.
const RESOURCE_TYPES: [(&[&str], &str); 12] = [
    (&["tscn", "scn", "glb", "gltf", "blend", "fbx", "dae"], "PackedScene"),
    (&["png", "jpg", "jpeg", "svg", "webp", "bmp", "tga"], "Texture2D"),
    (&["wav"], "AudioStreamWAV"),
    (&["ogg"], "AudioStreamOggVorbis"),
    (&["mp3"], "AudioStreamMP3"),
    (&["ttf", "otf", "woff", "woff2", "fnt"], "FontFile"),
    (&["gdshader"], "Shader"),
    (&["obj"], "Mesh"),
    (&["json"], "JSON"),
    (&["po", "translation"], "Translation"),
    (&["gd"], "GDScript"),
    (&["tur", "cs"], "Script"),
];

/// How many scripts and scenes may extend each other before the chain is taken for a cycle.
const LONGEST_CHAIN: usize = 64;

#[derive(Default)]
pub struct ProjectFiles {
    classes: FxHashMap<String, ProjectClass>,
    autoloads: FxHashMap<String, ProjectClass>,
    resources: FxHashMap<String, ProjectClass>,
}

impl ProjectFiles {
    /// Reads the settings, scripts and text resources among `files`: every `res://` path there is.
    pub fn scan(sources: &dyn Sources, files: impl IntoIterator<Item = String>) -> Self {
        let (mut project, mut uids) = (Self::default(), FxHashMap::default());
        let read = |path: &str| sources.read(path).unwrap_or_default();
        for path in files {
            let extension = extension(&path);
            let known =
                RESOURCE_TYPES.iter().find(|(extensions, _)| extensions.contains(&&*extension));
            let mut class = known.map_or("Resource", |(_, class)| class).to_string();
            match &*extension {
                "tur" | "gd" => project.classes.extend(global_class(sources, &path)),
                "uid" => drop(
                    uids.insert(read(&path).trim().to_string(), path[..path.len() - 4].to_string()),
                ),
                "import" => {
                    let uid = attribute(&read(&path), "\nuid").map(String::from);
                    uids.extend(uid.map(|uid| (uid, path[..path.len() - 7].to_string())));
                }
                "tres" | "tscn" => {
                    let text = read(&path);
                    let heading = text.lines().next().unwrap_or_default();
                    uids.extend(
                        attribute(heading, " uid").map(|uid| (uid.to_string(), path.clone())),
                    );
                    let named =
                        attribute(heading, " script_class").or_else(|| attribute(heading, " type"));
                    class = named.map_or(class, String::from);
                }
                _ => {}
            }
            project.resources.insert(path, ProjectClass { base: class, script: None });
        }
        for (name, path) in autoloads(&read("res://project.godot")) {
            let path = uids.get(path).map_or(path, String::as_str);
            let class = ProjectClass { base: "Node".into(), script: Some(path.into()) };
            project.autoloads.insert(name.into(), class);
        }
        for (uid, path) in uids {
            let class = project.resources.get(&path).cloned();
            project.resources.extend(class.map(|class| (uid, class)));
        }
        project
    }
}

impl Project for ProjectFiles {
    fn class(&self, name: &str) -> Option<ProjectClass> {
        self.classes.get(name).cloned()
    }

    fn autoload(&self, name: &str) -> Option<ProjectClass> {
        self.autoloads.get(name).cloned()
    }

    fn resource(&self, path: &str) -> Option<ProjectClass> {
        self.resources.get(path).cloned()
    }

    fn names(&self) -> Vec<String> {
        self.classes.keys().chain(self.autoloads.keys()).cloned().collect()
    }
}

pub(crate) fn extension(path: &str) -> String {
    path.rsplit_once('.').map_or_else(String::new, |(_, extension)| extension.to_lowercase())
}

/// The text after `key="`, up to the next quote.
fn attribute<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split_once(&format!("{key}=\""))?.1.split('"').next()
}

/// The names and paths of the autoloads that scripts may name, which the settings mark with `*`.
fn autoloads(settings: &str) -> impl Iterator<Item = (&str, &str)> {
    let section = settings.lines().map(str::trim).skip_while(|line| *line != "[autoload]").skip(1);
    section.take_while(|line| !line.starts_with('[')).filter_map(|line| {
        let (name, value) = line.split_once('=')?;
        Some((name.trim(), value.trim().strip_prefix("\"*")?.strip_suffix('"')?))
    })
}

fn global_class(sources: &dyn Sources, path: &str) -> Option<(String, ProjectClass)> {
    let (name, mut base) = header(sources, path)?;
    let name = name?;
    for _ in 0..LONGEST_CHAIN {
        let Some(Base::Path(parent)) = &base else { break };
        base = header(sources, parent).and_then(|(_, base)| base);
    }
    let base = if let Some(Base::Class(class)) = base { class } else { "Object".into() };
    Some((name, ProjectClass { base, script: Some(path.into()) }))
}

/// The global name and the base of a script in Turmeric or GDScript.
fn header(sources: &dyn Sources, path: &str) -> Option<(Option<String>, Option<Base>)> {
    let text = sources.read(path).ok()?;
    if extension(path) == "tur" {
        let header = script_header(path, &text);
        return Some((header.global_name, header.base));
    }
    let outer = text
        .trim_start_matches('\u{feff}')
        .lines()
        .filter(|line| !line.starts_with([' ', '\t', '#']));
    let outer: Vec<&str> =
        outer.filter(|line| !line.starts_with("class ")).flat_map(str::split_whitespace).collect();
    let after = |keyword| outer.windows(2).find(|pair| pair[0] == keyword).map(|pair| pair[1]);
    let base = match after("extends").unwrap_or("RefCounted") {
        quoted if quoted.starts_with(['"', '\'']) => {
            Base::Path(paths::join(paths::folder(path), quoted.trim_matches(['"', '\''])))
        }
        class => Base::Class(class.into()),
    };
    Some((after("class_name").map(String::from), Some(base)))
}
