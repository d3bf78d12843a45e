//! Embeds a folder of the library. A platform's build script uses this for its own part.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

/// Writes `library.rs`: an expression that lists the path and text of each source file directly in
/// a folder, which is given from the root of the repository.
pub fn library(folder: &str) -> io::Result<()> {
    let variable = |name| env::var_os(name).ok_or(io::ErrorKind::NotFound);
    let root = Path::new(&variable("CARGO_MANIFEST_DIR")?).join("../..").join(folder);
    println!("cargo::rerun-if-changed={}", root.display());
    let mut paths = vec![];
    for entry in fs::read_dir(root)? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "tur"));
    paths.sort();
    let mut code = String::from("&[\n");
    for path in paths {
        let name = format!("{folder}/{}", path.file_name().unwrap_or_default().display());
        writeln!(code, "    ({name:?}, include_str!({path:?})),").map_err(io::Error::other)?;
    }
    fs::write(Path::new(&variable("OUT_DIR")?).join("library.rs"), code + "]\n")
}
