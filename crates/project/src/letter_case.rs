//! Paths that find their file only because Windows and macOS ignore letter case.
//!
//! An exported game does not ignore it on any system, so such a path is refused from the start.

use std::path::Path;

/// Refuses a `res://` path whose case is not that of `real`, the file's path as its disk spells it.
pub fn check(path: &str, real: &Path) -> Result<(), String> {
    let Some(inner) = path.strip_prefix("res://") else { return Ok(()) };
    let parts = Vec::from_iter(real.iter().map(|part| part.to_string_lossy()));
    let spelt = parts[parts.len().saturating_sub(inner.split('/').count())..].join("/");
    // Where they differ by more, a link has been followed.
    match spelt != inner && spelt.to_lowercase() == inner.to_lowercase() {
        true => Err(format!("the file is `res://{spelt}`, and an exported game minds letter case")),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_difference_of_case_inside_the_project_is_refused() {
        let check = |path, real: &str| super::check(path, real.as_ref());
        assert_eq!(check("res://rules/dice.tur", "/GAME/rules/dice.tur"), Ok(()));
        assert_eq!(check("res://rules/dice.tur", "/shared/dice.tur"), Ok(()));
        let refusal = check("res://Rules/dice.tur", "/game/rules/dice.tur").unwrap_err();
        assert!(refusal.starts_with("the file is `res://rules/dice.tur`"), "{refusal}");
    }
}
