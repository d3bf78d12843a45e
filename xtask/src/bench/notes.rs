//! Loading notes through the note addon, against a plain GDScript loader.

use anyhow::Result;
use godot_harness::{Addon, Libraries, Project};

use super::costs::number_after;
use super::markdown_table;

pub fn table(libraries: &Libraries) -> Result<String> {
    let project =
        Project::bare()?.with_addons(libraries, &[Addon::Notes])?.with_files("bench/notes")?;
    let output = project.script("res://race.gd").run()?;
    let milliseconds = |microseconds: f64| format!("{:.1} ms", microseconds / 1000.0);
    let heading = ["Loading 1,000 notes", "Note addon", "Plain GDScript loader", "Times as fast"];
    let mut rows = vec![heading.map(String::from).into()];
    for folder in ["user://", "res://"] {
        let addon = number_after(&format!("addon {folder}"), &output)?;
        let plain = number_after(&format!("plain {folder}"), &output)?;
        let ratio = format!("{:.2}", plain / addon);
        rows.push(vec![
            format!("from `{folder}`"),
            milliseconds(addon),
            milliseconds(plain),
            ratio,
        ]);
    }
    Ok(markdown_table("Resource formats, editor build", &rows))
}
