//! Writes the benchmark's game, in either language, from the templates in `bench/project`.
//!
//! Each unit names three others. The allies alone form one ring through the whole game, so every
//! script can reach every other.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use godot_harness::{copy_folder, workspace, write_file};

/// The classes in an inheritance chain.
const CHAIN: usize = 4;
const UNITS_IN_A_FOLDER: usize = 50;

/// The units that call `bounty`, whose signature the benchmark edits.
pub const BOUNTY_READERS: [usize; 5] = [4, 7, 11, 15, 19];

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Turmeric,
    GdScript,
}

impl Language {
    pub fn extension(self) -> &'static str {
        self.choose("tur", "gd")
    }

    fn choose(self, turmeric: &'static str, gdscript: &'static str) -> &'static str {
        if self == Self::Turmeric { turmeric } else { gdscript }
    }
}

/// Refuses a count of units that leaves a chain unfinished, or lacks a reader of `bounty`.
pub fn check_count(count: usize) -> Result<()> {
    let least = BOUNTY_READERS[BOUNTY_READERS.len() - 1] + 1;
    ensure!(
        count >= least && count.is_multiple_of(CHAIN),
        "a count of scripts must be a multiple of {CHAIN} and at least {least}, not {count}"
    );
    Ok(())
}

/// Writes a Godot project of `count` units, each a script and a scene, a shared module and an autoload.
pub fn write(folder: &Path, language: Language, count: usize) -> Result<()> {
    let (source, extension) = (workspace().join("bench/project"), language.extension());
    copy_folder(&source.join("common"), folder, &[])?;
    copy_folder(&source.join(extension), folder, &[])?;
    let template = |name: &str| fs::read_to_string(source.join(format!("templates/{name}.in")));
    let settings = [("extension", extension.to_owned()), ("units", count.to_string())];
    write_file(&folder.join("project.godot"), fill(&template("project.godot")?, &settings))?;
    let (unit, scene) = (template(&format!("unit.{extension}"))?, template("unit.tscn")?);
    let scene = fill(&scene, &settings);
    (0..count).try_for_each(|index| {
        let path = folder.join(format!("units/{}/unit_{index}", index / UNITS_IN_A_FOLDER));
        let blanks = blanks(language, index, count);
        write_file(&path.with_extension("tscn"), fill(&scene, &blanks))?;
        write_file(&path.with_extension(extension), fill(&unit, &blanks))
    })
}

fn blanks(language: Language, index: usize, count: usize) -> [(&'static str, String); 9] {
    let (base, inherited) = match index % CHAIN {
        0 => ("Node2D".to_owned(), language.choose("(get-class)", "get_class()")),
        _ => (format!("Unit{}", index - 1), language.choose("(super)", "super()")),
    };
    let reward = match BOUNTY_READERS.contains(&index) {
        true => language.choose("(bounty 2)", "Rules.bounty(2)"),
        false => "10",
    };
    // The same place in the next chain, and after the last chain the next place in the first.
    let ally = if index + CHAIN < count { index + CHAIN } else { (index + 1) % CHAIN };
    [
        ("me", index.to_string()),
        ("ally", ally.to_string()),
        ("rival", ((index * 7 + 13) % count).to_string()),
        ("trader", (index / 2).to_string()),
        ("base", base),
        ("inherited", inherited.to_owned()),
        ("reward", reward.to_owned()),
        ("health", (20 + index % 37).to_string()),
        ("armour", (index % 13).to_string()),
    ]
}

fn fill(template: &str, blanks: &[(&str, String)]) -> String {
    let replace =
        |text: String, (name, value): &(&str, String)| text.replace(&format!("@{name}@"), value);
    blanks.iter().fold(template.to_owned(), replace)
}
