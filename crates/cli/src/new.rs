//! `gdtur new`.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

const ADDON_ZIP: &str = "turmeric-addon.zip";
const ADDON_FOLDER: &str = "addons/turmeric";
const MANIFEST: &str = "addons/turmeric/turmeric.gdextension";

const FILES: [(&str, &str); 3] = [
    ("main.tscn", include_str!("../template/main.tscn")),
    ("player.tur", include_str!("../template/player.tur")),
    (".gitignore", ".godot/\n"),
];

pub fn create(folder: &Path, addon: Option<PathBuf>) -> Result<ExitCode> {
    let shown = folder.display();
    let is_free =
        !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "`{shown}` already exists, and is not an empty folder");
    let addon = addon.map_or_else(addon_beside_program, Ok)?;
    // The addon is read whole first, so that a bad one leaves nothing behind.
    let mut files = read_addon(&addon)
        .with_context(|| format!("cannot use `{}` as the addon", addon.display()))?;

    let absolute = std::path::absolute(folder)?;
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    let name = name.replace('\\', "\\\\").replace('"', "\\\"");
    let settings = include_str!("../template/project.godot.in").replace("{name}", &name);
    files.push(("project.godot".into(), settings.into()));
    // Godot crashes at the end of a first import during which it discovers a script language.
    files.push((".godot/extension_list.cfg".into(), format!("res://{MANIFEST}\n").into()));
    files.extend(FILES.map(|(path, text)| (path.into(), text.into())));
    for (path, bytes) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, bytes))
            .with_context(|| format!("cannot write `{}`", path.display()))?;
    }
    writeln!(
        std::io::stdout(),
        "Made `{shown}`. Open it in Godot 4.4 or later, and press F5 to play."
    )?;
    Ok(ExitCode::SUCCESS)
}

fn addon_beside_program() -> Result<PathBuf> {
    let path = std::env::current_exe()?.canonicalize()?.with_file_name(ADDON_ZIP);
    ensure!(
        path.exists(),
        "there is no `{ADDON_ZIP}` beside this program; name one with `--addon ZIP` \
         (`cargo xtask package` builds it from the sources)"
    );
    Ok(path)
}

/// The addon's files, by their paths in a project.
fn read_addon(path: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut archive = ZipArchive::new(Cursor::new(fs::read(path)?))?;
    let mut files = vec![];
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        if let Some(path) = entry.enclosed_name().filter(|_| entry.is_file()).and_then(within_addon)
        {
            let mut bytes = vec![];
            std::io::copy(&mut entry, &mut bytes)?;
            files.push((path, bytes));
        }
    }
    ensure!(
        files.iter().any(|(path, _)| path == Path::new(MANIFEST)),
        "it does not hold `{MANIFEST}`"
    );
    Ok(files)
}

/// Downloads from the Asset Library have one more folder around `addons`.
fn within_addon(path: PathBuf) -> Option<PathBuf> {
    let inner = path.components().skip(1).collect();
    let is_plain = path.components().all(|part| matches!(part, Component::Normal(_)));
    [path, inner].into_iter().find(|path| is_plain && path.starts_with(ADDON_FOLDER))
}
