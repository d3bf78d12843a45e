//! What `project.godot` says.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::text_format::{elements, range_in, section, string};

pub const PATH: &str = "res://project.godot";

#[derive(Debug, Default)]
pub struct Settings {
    /// The engine that last saved it, as in Godot 4.`minor`.
    pub minor: Option<u8>,
    /// Each is a path or a UID, after a `*` if scripts may name it.
    pub autoloads: BTreeMap<String, String>,
    pub actions: Vec<String>,
    pub groups: Vec<String>,
    /// The files that the game starts with: its main scene and its autoloads, and where each is named.
    pub first_files: Vec<(String, Range<usize>)>,
}

impl Settings {
    pub fn read(text: &str) -> Self {
        let keys = |name| section(text, name).map(|entry| entry.key()).collect();
        let application = |key| section(text, "application").find(|entry| entry.key() == key);
        let minor = |feature| string(feature)?.strip_prefix("4.")?.parse().ok();
        let files = application("run/main_scene").into_iter().chain(section(text, "autoload"));
        let file = |entry: crate::text_format::Entry| {
            let location = entry.string()?.trim_start_matches('*').to_owned();
            (!location.is_empty()).then(|| (location, range_in(text, entry.value)))
        };
        Self {
            minor: application("config/features").and_then(|it| elements(it.value).find_map(minor)),
            autoloads: (section(text, "autoload"))
                .filter_map(|entry| Some((entry.key(), entry.string()?)))
                .collect(),
            actions: keys("input"),
            groups: keys("global_group"),
            first_files: files.filter_map(file).collect(),
        }
    }
}
