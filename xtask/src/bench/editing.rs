//! Validation and completion in a long script, against GDScript's compile of one as long.

use anyhow::Result;
use godot_harness::Project;

use super::costs::number_after;
use super::markdown_table;

const CASES: [(&str, &str); 3] =
    [("validate", "Validation"), ("name", "Completing a name"), ("member", "Completing a member")];

pub fn table(project: &Project) -> Result<String> {
    let output = project.script("res://editing.gd").run()?;
    let milliseconds = |microseconds: f64| format!("{:.1} ms", microseconds / 1000.0);
    let gdscript = number_after("gdscript", &output)?;
    let heading = ["In 2,000 lines", "Turmeric", "GDScript's compile", "Times as fast"];
    let mut rows = vec![heading.map(String::from).into()];
    for (key, title) in CASES {
        let time = number_after(key, &output)?;
        let ratio = format!("{:.2}", gdscript / time);
        rows.push(vec![title.into(), milliseconds(time), milliseconds(gdscript), ratio]);
    }
    Ok(markdown_table("While typing, editor build", &rows))
}
