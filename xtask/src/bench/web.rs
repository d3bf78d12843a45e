//! The compute and everyday cases in headless Chromium, where Turmeric has only its interpreter.

use std::time::Duration;

use anyhow::Result;
use godot_harness::{Export, Project, Target, emscripten};

use super::markdown_table;
use super::race::{Race, Side};
use super::tables::{figure, geometric_mean};
use crate::cross::{self, Profile};

pub fn table(project: &Project, filter: Option<&str>, rounds: u32) -> Result<String> {
    let libraries = cross::libraries(&Target::WEB, Profile::Release)?;
    let exported = project.export_for(Some(&libraries), Export::Everything, |run| run)?;
    let mut log = String::new();
    for cases in filter.map_or(vec!["compute/", "everyday/"], |filter| vec![filter]) {
        let game = exported.game().args(["--fixed-fps", "60"]);
        let game = game.user_args(["race", &rounds.to_string(), cases, "none", "none"]);
        log += &game.time_limit(Duration::from_secs(600) * rounds).run()?.text;
    }

    let mut rows = vec![["Case", "GDScript, ms", "Turmeric"].map(String::from).to_vec()];
    let mut add = |name: String, time: Option<f64>, ratio: Option<f64>| {
        let time = time.map_or_else(String::new, |time| format!("{:.0}", time / 1000.0));
        rows.push(vec![name, time, ratio.map_or_else(String::new, figure)]);
    };
    for group in Race::read("", &log)?.groups() {
        for case in group {
            add(case.path.clone(), case.time(Side::GdScriptAgain), case.ratio(Side::Interpreter));
        }
        let name = format!("**{}, geometric mean**", group[0].group());
        add(name, None, geometric_mean(group, Side::Interpreter));
    }
    let chromium = std::process::Command::new("chromium").arg("--version").output()?.stdout;
    let chromium = Vec::from_iter(str::from_utf8(&chromium)?.split(' ').take(2)).join(" ");
    let table = markdown_table("In a browser: times as fast as typed GDScript", &rows);
    Ok(format!(
        "{table}\nIn {chromium}, with Emscripten {}, without threads.\n",
        emscripten::VERSION
    ))
}
