//! Embeds the standard library: every `.tur` file under `std/`.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../std");
    println!("cargo::rerun-if-changed={}", root.display());
    let code = table("CORE", &root, "std")? + &table("GODOT", &root.join("godot"), "std/godot")?;
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join("library.rs"), code)
}

/// A Rust constant that lists the name and text of each source file directly in `folder`.
fn table(constant: &str, folder: &Path, shown_as: &str) -> io::Result<String> {
    let mut paths = vec![];
    for entry in fs::read_dir(folder).into_iter().flatten() {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "tur"));
    paths.sort();
    let mut code = format!("const {constant}: &[(&str, &str)] = &[\n");
    for path in paths {
        let name = format!("{shown_as}/{}", path.file_name().unwrap_or_default().display());
        writeln!(code, "    ({name:?}, include_str!({path:?})),").map_err(io::Error::other)?;
    }
    Ok(code + "];\n")
}
