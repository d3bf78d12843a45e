//! What each platform is linked with.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use godot_harness::{System, Target, apt, cache, emscripten, workspace};
use xshell::{Shell, cmd};

use super::Cargo;

/// The oldest C library that a Linux release loads with. It is also the oldest that Rust supports.
pub const GLIBC: &str = "2.17";

/// Android 7, the oldest that Godot 4.5 exports for.
const ANDROID_API: u32 = 24;

pub fn set_up(cargo: &Cargo, command: &mut Command) -> Result<()> {
    let is_host = cargo.target == Target::host();
    match cargo.target.system {
        System::Linux => {
            if !is_host && *cargo.target == Target::LINUX_ARM64 {
                apt::install(&["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"])?;
                cargo.set(command, "linker", "aarch64-linux-gnu-gcc");
            }
            match old_c_library(&cargo.triple) {
                Ok(flags) => cargo.add_flags(command, &flags),
                // A release is checked for this. Whoever builds for their own computer need not care.
                Err(error) => eprintln!("Linking with this system's C library: {error:#}"),
            }
        }
        System::Windows if !is_host => {
            cargo.set(command, "linker", "rust-lld");
            cargo.add_flags(command, &[format!("-L{}", windows_libraries()?.display())]);
        }
        System::Windows | System::MacOs => {}
        System::Ios => drop(command.env("IPHONEOS_DEPLOYMENT_TARGET", "12.0")),
        System::Android => {
            let kit = env::var_os("ANDROID_NDK_HOME").context("ANDROID_NDK_HOME is not set")?;
            let tools = format!(
                "toolchains/llvm/prebuilt/{}-x86_64/bin",
                env::consts::OS.replace("macos", "darwin")
            );
            let clang = format!("{}{ANDROID_API}-clang", cargo.triple);
            cargo.set(command, "linker", Path::new(&kit).join(tools).join(clang));
            // Phones with pages of 16 KiB load nothing else, and Google Play asks for it.
            cargo.add_flags(command, &["-Clink-arg=-Wl,-z,max-page-size=16384"]);
        }
        System::Web => {
            command.envs(emscripten::environment()?).env("EMCC_CFLAGS", "-mexception-handling");
            let unwinding = workspace().join("xtask/src/cross/unwinding.s");
            cargo.add_flags(command, &[format!("-Clink-arg={}", unwinding.display())]);
        }
    }
    Ok(())
}

/// The flags that link against [`GLIBC`] instead of this system's C library.
fn old_c_library(triple: &str) -> Result<Vec<String>> {
    let processor = triple.split('-').next().unwrap_or_default();
    let package = format!("sysroot_linux-{}={GLIBC}", processor.trim_start_matches("x86_"));
    let root = cache::conda_package(&package)?.join(format!("{processor}-conda-linux-gnu/sysroot"));
    let root = root.display();
    Ok(vec![
        format!("-Clink-arg=--sysroot={root}"),
        format!("-Clink-arg=-B{root}/usr/lib64"),
        format!("-L{root}/usr/lib64"),
        format!("-L{root}/lib64"),
        // This system's unwinder names newer symbols. The player's own is the one that gets loaded.
        "-Clink-arg=-Wl,--allow-shlib-undefined".to_owned(),
        // A function that the old library lacks then stops the link, and not the game.
        "-Clink-arg=-Wl,-z,defs".to_owned(),
    ])
}

/// Libraries that let Linux link for Windows without Microsoft's kit, which may not be passed on.
/// What they make is for testing under Wine: a release is linked on Windows.
fn windows_libraries() -> Result<PathBuf> {
    const START: &str = include_str!("windows_start.c");
    const UNWINDING: &str =
        "__CxxFrameHandler3 _CxxThrowException memchr memcmp memcpy memmove memset";
    /// MinGW's list of the C runtime's functions leaves these out, as it has its own.
    const MATHS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh exp exp2 expm1 floor \
        fma fmod log log10 log1p log2 nearbyint pow rint round sin sinh sqrt tan tanh trunc";
    const SYSTEM: [&str; 10] = [
        "advapi32", "bcrypt", "dbghelp", "gdi32", "kernel32", "ntdll", "ole32", "shell32",
        "user32", "userenv",
    ];
    apt::install(&["gcc-mingw-w64-x86-64-posix"])?;
    cache::made("windows-libraries", &[START, UNWINDING, MATHS].concat(), |folder| {
        let (shell, mingw) = (Shell::new()?, Path::new("/usr/x86_64-w64-mingw32/lib"));
        shell.change_dir(folder);
        for name in SYSTEM.into_iter().chain(["ws2_32"]) {
            shell.copy_file(mingw.join(format!("lib{name}.a")), format!("{name}.lib"))?;
        }
        shell.write_file("legacy_stdio_definitions.lib", "!<arch>\n")?;

        shell.write_file("start.c", START)?;
        cmd!(shell, "x86_64-w64-mingw32-gcc -Wall -Werror -c start.c -o start.o").run()?;
        cmd!(shell, "x86_64-w64-mingw32-gcc -Wall -Werror -c start.c -o program.o -DPROGRAM")
            .run()?;
        let maths = MATHS.split_whitespace().flat_map(|name| [name.to_owned(), format!("{name}f")]);
        for (library, names) in
            [("vcruntime140", UNWINDING.to_owned()), ("ucrtbase", Vec::from_iter(maths).join(" "))]
        {
            shell.write_file(
                "names.def",
                format!("LIBRARY {library}.dll\nEXPORTS\n{}\n", names.replace(' ', "\n")),
            )?;
            cmd!(
                shell,
                "x86_64-w64-mingw32-dlltool --input-def names.def --output-lib {library}.a"
            )
            .run()?;
        }
        let gcc = cmd!(shell, "x86_64-w64-mingw32-gcc -print-libgcc-file-name").read()?;
        let script = format!(
            "create libcmt.lib\naddmod start.o program.o\naddlib vcruntime140.a\naddlib ucrtbase.a\n\
             addlib {0}/libucrtbase.a\naddlib {gcc}\nsave\nend\n",
            mingw.display()
        );
        Ok(cmd!(shell, "x86_64-w64-mingw32-ar -M").stdin(script).run()?)
    })
}
