//! Loading notes through the note addon, against a plain GDScript loader.

use anyhow::Result;
use godot_harness::{Addon, Libraries, Project};

use super::costs::number_after;
use super::markdown_table;

pub fn table(libraries: &Libraries) -> Result<String> {
    let project =
        Project::bare()?.with_addons(libraries, &[Addon::Notes])?.with_files("bench/notes")?;
    let output = project.script("res://race.gd").run()?;
    let (addon, plain) = (number_after("addon", &output)?, number_after("plain", &output)?);
    let milliseconds = |microseconds: f64| format!("{:.1} ms", microseconds / 1000.0);
    let heading =
        ["Case", "Note addon", "Plain GDScript loader", "Times as fast"].map(String::from);
    let row = [
        "Load 1,000 notes".into(),
        milliseconds(addon),
        milliseconds(plain),
        format!("{:.2}", plain / addon),
    ];
    Ok(markdown_table("Resource formats, editor build", &[heading.into(), row.into()]))
}
