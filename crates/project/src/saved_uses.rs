//! Finds where scenes and resources name a script's member. The engine drops a saved value whose
//! export has gone without a word, so a rename must not leave one behind.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::text_format::{self, Item};
use crate::{Catalog, Folder, Scan, paths};

/// The first saved value, connection or animation track with this name, as a path and a line, in
/// the files that lead to a script: directly, through a subclass or through another scene.
pub fn saved_use(scan: &Scan<impl Folder>, script: &str, member: &str) -> Option<(String, usize)> {
    let users = users(scan);
    let (mut pending, mut reached) = (VecDeque::from([script]), FxHashSet::from_iter([script]));
    while let Some(path) = pending.pop_front() {
        if let Some(text) = saved_text(scan, path)
            && let Some(index) = text.lines().position(|line| names(line, member))
        {
            return Some((path.to_owned(), index + 1));
        }
        pending.extend(users.get(path).into_iter().flatten().filter(|user| reached.insert(user)));
    }
    None
}

/// For each file, the scripts that extend it and the scenes and resources that hold it.
fn users(scan: &Scan<impl Folder>) -> FxHashMap<String, Vec<&str>> {
    let mut users: FxHashMap<String, Vec<&str>> = FxHashMap::default();
    for path in scan.headers().keys() {
        if let Some(base) = scan.base_of(path) {
            users.entry(base.to_owned()).or_default().push(path);
        }
    }
    for path in scan.paths() {
        for item in text_format::items(&saved_text(scan, path).unwrap_or_default()) {
            // As in the engine, a UID that is known wins over the path beside it.
            if let Item::Tag(tag) = item
                && tag.name == "ext_resource"
                && let Some(held) = (tag.attribute("uid").and_then(|uid| scan.path_of_uid(&uid)))
                    .or_else(|| Some(paths::named_from(path, &tag.attribute("path")?)))
            {
                users.entry(held).or_default().push(path);
            }
        }
    }
    users
}

/// The text of a scene or a resource.
fn saved_text(scan: &Scan<impl Folder>, path: &str) -> Option<String> {
    matches!(paths::extension(path).as_str(), "tscn" | "tres").then(|| scan.folder.text(path))?
}

/// Whether a line of a scene names a member, which the engine spells with underscores.
fn names(line: &str, member: &str) -> bool {
    let name = member.replace('-', "_");
    let key = line.split_once('=').map(|(key, _)| key.trim().trim_matches('"'));
    let is_track =
        |end: char| line.contains("NodePath(") && line.contains(&format!(":{name}{end}"));
    let is_connected = |part: &str| line.contains(&format!(" {part}=\"{name}\""));
    key == Some(&name)
        || ['"', ':'].into_iter().any(is_track)
        || line.starts_with("[connection") && ["signal", "method"].into_iter().any(is_connected)
        || line.starts_with(&format!("\"method\": &\"{name}\""))
}
