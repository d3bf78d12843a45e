//! The class that a file would load as. The engine knows, but tells no extension.
//!
//! The answer must be the same in the editor and in an exported game, where text resources have
//! become binary ones, or a script that compiles in the one would not in the other.

use godot::classes::file_access::ModeFlags;
use godot::classes::{ClassDb, ConfigFile, Engine, FileAccess, ResourceLoader};
use godot::global::Error;
use godot::prelude::*;
use turmeric_engine_api::FORMAT_RESOURCE;

use crate::global_classes;

/// Longer than any class name, or than the first line of a text resource.
const HEADER_LIMIT: u32 = 4096;

pub struct ResourceType {
    pub class: String,
    /// The global class of the resource's script.
    pub script_class: Option<String>,
}

pub fn of(path: &str) -> ResourceType {
    let native = |class: String| ResourceType { class, script_class: None };
    if let Some(class) = remap_entry(&format!("{path}.import"), "type") {
        // Import settings decide which heir of these a file becomes.
        let general = ["Texture2D", "AudioStream"]
            .into_iter()
            .find(|&base| ClassDb::singleton().is_parent_class(&class, base));
        return native(general.map_or(class, str::to_owned));
    }
    let extension = GString::from(path).get_extension().to_lower();
    let stored = remap_entry(&format!("{path}.remap"), "path").unwrap_or_else(|| path.to_owned());
    match extension.to_string().as_str() {
        "tscn" | "scn" => native("PackedScene".to_owned()),
        "gd" => native("GDScript".to_owned()),
        "tres" | "res" => read_header(&stored).unwrap_or_else(|| native("Resource".to_owned())),
        other => match global_classes::class_of_files(other) {
            None => native(class_for_extension(&extension)),
            script_class => ResourceType { class: FORMAT_RESOURCE.to_owned(), script_class },
        },
    }
}

/// Whether this is the editor, and the file is there but has not been imported yet.
pub fn awaits_import(path: &str) -> bool {
    Engine::singleton().is_editor_hint() && FileAccess::file_exists(path)
}

fn remap_entry(file: &str, key: &str) -> Option<String> {
    let mut settings = ConfigFile::new_gd();
    let has_entry = FileAccess::file_exists(file)
        && settings.load(file) == Error::OK
        && settings.has_section_key("remap", key);
    has_entry.then(|| settings.get_value("remap", key).to_string())
}

fn read_header(path: &str) -> Option<ResourceType> {
    let mut file = FileAccess::open(path, ModeFlags::READ)?;
    let header = file.get_buffer(HEADER_LIMIT.into());
    match header.as_slice().strip_prefix(b"RSRC") {
        Some(binary) => binary_header(binary),
        None => text_header(String::from_utf8_lossy(header.as_slice()).lines().next()?),
    }
}

/// `[gd_resource type="Resource" script_class="Stats" format=3]`
fn text_header(line: &str) -> Option<ResourceType> {
    let attribute =
        |name: &str| Some(line.split_once(&format!(" {name}=\""))?.1.split_once('"')?.0.to_owned());
    Some(ResourceType { class: attribute("type")?, script_class: attribute("script_class") })
}

/// Five words of format and version, the class, an offset, flags, a UID, and the script's class.
fn binary_header(bytes: &[u8]) -> Option<ResourceType> {
    const HAS_SCRIPT_CLASS: u32 = 8;
    fn word(bytes: &[u8]) -> Option<(u32, &[u8])> {
        bytes.split_first_chunk().map(|(word, rest)| (u32::from_le_bytes(*word), rest))
    }
    fn text(bytes: &[u8]) -> Option<(String, &[u8])> {
        let (length, rest) = word(bytes)?;
        let (text, rest) = rest.split_at_checked(length as usize)?;
        Some((str::from_utf8(text).ok()?.trim_end_matches('\0').to_owned(), rest))
    }
    let (class, rest) = text(bytes.get(20..)?)?;
    let (flags, rest) = word(rest.get(8..)?)?;
    let script_class =
        if flags & HAS_SCRIPT_CLASS == 0 { None } else { Some(text(rest.get(8..)?)?.0) };
    Some(ResourceType { class, script_class })
}

/// The narrowest class that covers every class whose loaders take the extension.
fn class_for_extension(extension: &GString) -> String {
    let (classes, loader) = (ClassDb::singleton(), ResourceLoader::singleton());
    let mut candidates: Vec<StringName> =
        (classes.get_inheriters_from_class("Resource").as_slice().iter())
            .filter(|class| loader.get_recognized_extensions_for_type(*class).contains(extension))
            .map(StringName::from)
            .collect();
    let related = |a: &StringName, b: &StringName| {
        classes.is_parent_class(a, b) || classes.is_parent_class(b, a)
    };
    let all = candidates.clone();
    candidates.retain(|class| all.iter().all(|other| related(class, other)));
    let narrowest =
        candidates.into_iter().reduce(|a, b| if classes.is_parent_class(&b, &a) { b } else { a });
    narrowest.map_or_else(|| "Resource".to_owned(), |class| class.to_string())
}
