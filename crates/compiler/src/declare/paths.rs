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

#[cfg(test)]
mod tests {
    use super::join;

    #[test]
    fn one_file_has_one_name() {
        assert_eq!(join("res://a/b/", "../c/./d.tur"), "res://a/c/d.tur");
        assert_eq!(join("res://a/", "res://x.tur"), "res://x.tur");
        assert_eq!(join("", "../x.tur"), "../x.tur");
        assert_eq!(join("/game/", "lib//x.tur"), "/game/lib/x.tur");
        assert_eq!(join("C:\\game\\", "x.tur"), "C:/game/x.tur");
    }
}
