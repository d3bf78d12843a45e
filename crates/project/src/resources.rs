//! The class that a file would load as. The engine knows, but tells no extension.
//!
//! The answer must be the same in the editor and in an exported game, where text resources have
//! become binary ones, or a script that compiles in the one would not in the other.

use turmeric_engine_api::{FORMAT_RESOURCE, MAX_INHERITANCE_DEPTH};

use crate::{Catalog, Files, paths, text_format};

/// Longer than any class name, or than the first tag of a scene or a text resource.
const HEADER_BYTES: usize = 4096;

/// Import settings decide which subclass of these a file becomes.
const GENERAL_CLASSES: [&str; 2] = ["Texture2D", "AudioStream"];

pub struct ResourceType {
    pub class: String,
    /// The global class of the resource's script.
    pub script_class: Option<String>,
}

fn native(class: &str) -> ResourceType {
    ResourceType { class: class.to_owned(), script_class: None }
}

pub fn type_of(catalog: &impl Catalog, path: &str) -> ResourceType {
    let files = catalog.files();
    let remapped =
        |ending, key| text_format::remap_entry(&files.text(&format!("{path}.{ending}"))?, key);
    if let Some(class) = remapped("import", "type") {
        return native(general_class(catalog, &class).unwrap_or(&class));
    }
    let extension = paths::extension(path);
    let found = match extension.as_str() {
        "tscn" | "scn" => Some(native("PackedScene")),
        "gd" => Some(native("GDScript")),
        "tur" => Some(native("TurmericScript")),
        "tres" | "res" => header(files, remapped("remap", "path").as_deref().unwrap_or(path)),
        _ => declared_format(catalog, &extension)
            .or_else(|| Some(native(&catalog.class_of_extension(&extension)?))),
    };
    found.unwrap_or_else(|| native("Resource"))
}

fn general_class(catalog: &impl Catalog, class: &str) -> Option<&'static str> {
    let lineage = std::iter::successors(Some(class.to_owned()), |it| catalog.native_parent(it));
    let described =
        lineage.take(MAX_INHERITANCE_DEPTH).find_map(|class| catalog.api().class(&class))?;
    GENERAL_CLASSES.into_iter().find(|general| described.inherits(general))
}

/// The `defformat` that has an extension.
fn declared_format(catalog: &impl Catalog, extension: &str) -> Option<ResourceType> {
    catalog.global_classes().scripts_extending(FORMAT_RESOURCE).find_map(|path| {
        let header = catalog.files().script_header(path)?;
        let has_it = header.format?.extensions.iter().any(|own| own == extension);
        let script_class = Some(header.global_name.filter(|_| has_it)?);
        Some(ResourceType { script_class, ..native(FORMAT_RESOURCE) })
    })
}

/// The UID at the start of a scene or a resource, unless that is compressed.
pub fn embedded_uid(files: &dyn Files, path: &str) -> Option<String> {
    let bytes = files.first_bytes(path, HEADER_BYTES)?;
    match bytes.strip_prefix(b"RSRC") {
        Some(binary) => Some(uid_text(binary_header(binary)?.1?)),
        None => text_format::first_tag(&String::from_utf8_lossy(&bytes))?.attribute("uid"),
    }
}

/// The engine writes a UID in base 34, and never uses `z` or `9`.
fn uid_text(number: u64) -> String {
    const DIGITS: &[u8; 34] = b"abcdefghijklmnopqrstuvwxy012345678";
    let places = std::iter::successors(Some(number), |rest| Some(rest / 34).filter(|it| *it > 0));
    let digits =
        Vec::from_iter(places.map(|rest| char::from(DIGITS[usize::from((rest % 34) as u8)])));
    "uid://".chars().chain(digits.into_iter().rev()).collect()
}

fn header(files: &dyn Files, path: &str) -> Option<ResourceType> {
    let bytes = files.first_bytes(path, HEADER_BYTES)?;
    match bytes.strip_prefix(b"RSRC") {
        Some(binary) => Some(binary_header(binary)?.0),
        None => text_header(&String::from_utf8_lossy(&bytes)),
    }
}

/// `[gd_resource type="Resource" script_class="Stats" format=3]`
fn text_header(text: &str) -> Option<ResourceType> {
    let tag = text_format::first_tag(text)?;
    Some(ResourceType {
        class: tag.attribute("type")?,
        script_class: tag.attribute("script_class"),
    })
}

/// Five words of format and version, the class, an offset, flags, a UID, and the script's class.
fn binary_header(bytes: &[u8]) -> Option<(ResourceType, Option<u64>)> {
    const HAS_UID: u32 = 2;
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
    let uid = rest.first_chunk().filter(|_| flags & HAS_UID != 0).map(|it| u64::from_le_bytes(*it));
    Some((ResourceType { class, script_class }, uid))
}
