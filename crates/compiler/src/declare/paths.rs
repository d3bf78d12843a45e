//! Paths as text. They may start with a scheme such as `res://`, so `std::path` does not fit.

const SEPARATORS: [char; 2] = ['/', '\\'];

/// The path up to and including its last separator.
pub fn folder(path: &str) -> &str {
    path.rfind(SEPARATORS).map_or("", |at| &path[..=at])
}

/// `path` as seen from `folder`, without `.` and `..`, so that one file has one name.
pub fn join(folder: &str, path: &str) -> String {
    let absolute = path.starts_with(SEPARATORS) || path.contains(':');
    let whole = if absolute { path.to_string() } else { format!("{folder}{path}") };
    let root = match whole.find("://") {
        Some(at) => at + 3,
        None => whole.len() - whole.trim_start_matches(SEPARATORS).len(),
    };
    let mut parts = vec![];
    for part in whole[root..].split(SEPARATORS) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", &whole[..root], parts.join("/"))
}
