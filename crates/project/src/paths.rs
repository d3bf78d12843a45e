//! The parts of `res://` paths.

/// In lower case, since Godot matches extensions in any case.
pub fn extension(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase()
}

pub fn is_uid(location: &str) -> bool {
    location.starts_with("uid://")
}

/// The full path or the UID that the file at `from` means by a location.
pub fn named_from(from: &str, location: &str) -> String {
    if location.contains("://") {
        return location.to_owned();
    }
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in location.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
