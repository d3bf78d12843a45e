//! What a built file asks of a player's system, which must be no more than the manual says.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use godot_harness::{System, Target};
use object::read::elf::ElfFile64;
use object::{Endianness, Object};

use super::linkers::GLIBC;

pub fn check(target: &Target, file: &Path) -> Result<()> {
    let (content, name) = (fs::read(file)?, file.display());
    match target.system {
        System::Linux => {
            let needed = newest_glibc(&content)?;
            ensure!(needed <= numbers(GLIBC), "{name} needs glibc {needed:?}, not {GLIBC}");
        }
        System::Windows => {
            for import in object::File::parse(&*content)?.imports()? {
                let library = String::from_utf8_lossy(import?.library()).to_lowercase();
                ensure!(
                    !library.starts_with("vcruntime"),
                    "{name} needs {library}, which players may not have. Package it on Windows."
                );
            }
        }
        System::MacOs | System::Android | System::Ios | System::Web => {}
    }
    Ok(())
}

fn newest_glibc(content: &[u8]) -> Result<Vec<u32>> {
    let elf = ElfFile64::<Endianness>::parse(content)?;
    let (symbols, endian) = (elf.elf_dynamic_symbol_table(), elf.endian());
    let versions = elf.elf_section_table().versions(endian, content)?.unwrap_or_default();
    let version_of = |(index, _)| {
        let version = versions.version(versions.version_index(endian, index).into()).ok()??;
        Some(numbers(str::from_utf8(version.name()).ok()?.strip_prefix("GLIBC_")?))
    };
    Ok(symbols.enumerate().filter_map(version_of).max().unwrap_or_default())
}

fn numbers(version: &str) -> Vec<u32> {
    version.split('.').map_while(|part| part.parse().ok()).collect()
}

#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod tests {
    /// This test's own program was linked against the system's library.
    #[test]
    fn a_program_for_a_newer_c_library_is_refused() {
        let refusal = super::check(&super::Target::LINUX, &std::env::current_exe().unwrap());
        assert!(refusal.unwrap_err().to_string().contains("needs glibc [2, "));
    }
}
