//! The manual's examples of formats, as files to run.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use godot_harness::addon::list_extension;
use godot_harness::{Export, Project};

pub const FORMATS: &str = include_str!("../../../../docs/formats.md");

/// A page's code blocks in a language.
pub fn blocks(page: &'static str, language: &str) -> impl Iterator<Item = &'static str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'))
        .filter(move |(fence, _)| fence.split(' ').next() == Some(language))
        .map(|(_, block)| block)
}

/// Writes each block of a language to the file that a comment on its first line names, if one does.
pub fn write_files(project: &Project, page: &'static str, language: &str) -> Result<()> {
    blocks(page, language).try_for_each(|block| {
        let name = block.lines().next().and_then(|line| line.split_once(' '));
        match name.filter(|(mark, _)| mark.starts_with([';', '#'])) {
            Some((_, name)) => project.write(name, block),
            None => Ok(()),
        }
    })
}

/// Loads, saves and imports with a build of the palette extension, in an export of one scene.
pub fn check_palette(library: &Path) -> Result<()> {
    let project = Project::bare()?.with_files("tests/engine/formats/palette")?;
    std::fs::copy(
        library,
        project.path().join(library.file_name().context("a library has a name")?),
    )?;
    write_files(&project, FORMATS, "ini")?;
    list_extension(&project.path(), "res://palette.gdextension")?;
    project.set("application/run/main_scene", "\"res://main.tscn\"")?;
    let exported = project.export(Export::Scenes(&["res://main.tscn"]))?;
    exported.game().expect("#ff8800ff #ff0000ff #0000ffff").run()?;
    check_palette_is_imported_again(&project, library)
}

/// With an option chosen, and the result of the last import out of date only for a new library.
fn check_palette_is_imported_again(project: &Project, library: &Path) -> Result<()> {
    let settings = project.read("cold.swatch.import")?;
    project.write("cold.swatch.import", settings.replace("darken=0.0", "darken=1.0"))?;
    project.write("bad.swatch", "#000000\nteal?\n")?;
    let import = || project.godot().args(["--import"]).allow("bad.swatch");
    import().expect("at: import (res://bad.swatch:2)").run()?;

    let result = settings.lines().find_map(|line| line.strip_prefix("path=\"res://"));
    let result = result.context("the import has no result")?.trim_end_matches('"');
    project.write(result, "what an older library made")?;
    let copy = project.path().join(library.file_name().context("a library has a name")?);
    File::options().append(true).open(copy)?.write_all(b"rebuilt")?;
    import().run()?;
    project.game().expect("#ff8800ff #ff0000ff #000000ff").run().map(drop)
}

pub fn palette_library() -> String {
    format!("{}palette{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX)
}
