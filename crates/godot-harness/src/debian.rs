//! Installing Godot 4 on Debian 12, whose own package is Godot 3.
//!
//! A later suite's packages are unpacked into a private folder with all their libraries, the C
//! library included, and the programs are pointed at those. This needs no root and changes nothing
//! outside the folder.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::apt::{GODOT_SUITE, Suite};
use crate::cache;

/// The packages, each of which holds a program of the same name.
const PROGRAMS: [&str; 3] = ["godot", "godot-template-debug", "godot-template-release"];

/// Installs the editor and export templates in the cache, unless they are there, and gives the editor.
pub(crate) fn install() -> Result<PathBuf> {
    let home = cache::made("debian-godot", "", |home| {
        let (root, packages) = (home.join("root"), [&PROGRAMS[..], &["patchelf"]].concat());
        Suite::open(GODOT_SUITE, "amd64")?.unpack(&packages, &root)?;
        relink(&Shell::new()?, &root)
    })?;
    Ok(home.join("root/usr/bin/godot"))
}

/// Makes the programs use the unpacked loader and libraries.
fn relink(shell: &Shell, root: &Path) -> Result<()> {
    let libraries = root.join("usr/lib/x86_64-linux-gnu");
    let loader = libraries.join("ld-linux-x86-64.so.2");
    let search_path = format!("{0}:{0}/pulseaudio", libraries.display());
    let program = root.join("usr/bin/patchelf");
    let patchelf = || {
        cmd!(
            shell,
            "{loader} --library-path {libraries} {program} --force-rpath --set-rpath {search_path}"
        )
        .quiet()
    };
    // This library has a search path of its own, which would hide ours from what it loads.
    patchelf().arg(libraries.join("libpulse.so.0").canonicalize()?).run()?;
    for name in PROGRAMS {
        patchelf()
            .arg("--set-interpreter")
            .arg(&loader)
            .arg(root.join("usr/bin").join(name).canonicalize()?)
            .run()?;
    }
    Ok(())
}
