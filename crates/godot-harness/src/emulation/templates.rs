//! Building Godot's export templates for Windows and the web from Debian's source of the editor.
//!
//! They have only the modules that the tests use. Those that no benchmark runs in are mostly not
//! optimised and have no 3D, which halves their build and shows that the addons load in a trimmed engine.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::apt::{self, GODOT_SUITE, Suite};
use crate::{Godot, Target, cache, emscripten};

const OPTIONS: &str = "
    target=template_release debug_symbols=no scu_build=yes scu_limit=64 progress=no warnings=no
    lto=none modules_enabled_by_default=no module_gdscript_enabled=yes
    module_text_server_fb_enabled=yes module_freetype_enabled=yes module_godot_physics_2d_enabled=yes
    module_multiplayer_enabled=yes module_noise_enabled=yes module_regex_enabled=yes
    builtin_pcre2_with_jit=no disable_physics_3d=yes disable_navigation_3d=yes
    disable_navigation_2d=yes disable_xr=yes vulkan=no d3d12=no accesskit=no sdl=no builtin_certs=no
";

/// What Debian takes out of `thirdparty/`: the folder, and the suite, source package and part of
/// that package which fill it again.
const LIBRARIES: [[&str; 4]; 7] = [
    ["brotli", GODOT_SUITE, "brotli", "c"],
    ["freetype", GODOT_SUITE, "freetype", ""],
    ["libpng", "bookworm", "libpng1.6", ""],
    ["mbedtls", GODOT_SUITE, "mbedtls", ""],
    ["pcre2", GODOT_SUITE, "pcre2", ""],
    ["zlib", GODOT_SUITE, "zlib", ""],
    ["zstd", GODOT_SUITE, "libzstd", "lib"],
];

/// Files that those libraries' own builds would make, and the defaults that stand for them.
const DEFAULTS: [[&str; 2]; 5] = [
    ["libpng/pnglibconf.h", "libpng/scripts/pnglibconf.h.prebuilt"],
    ["mbedtls/library/godot_core_mbedtls_platform.c", "mbedtls/library/platform_util.c"],
    ["pcre2/src/config.h", "pcre2/src/config.h.generic"],
    ["pcre2/src/pcre2.h", "pcre2/src/pcre2.h.generic"],
    ["pcre2/src/pcre2_chartables.c", "pcre2/src/pcre2_chartables.c.dist"],
];

/// The hashes and the cipher that the engine's core calls.
const MBEDTLS: &str = "PLATFORM_C AES_C BASE64_C CTR_DRBG_C ENTROPY_C MD_C MD5_C SHA1_C SHA256_C \
    CIPHER_MODE_CBC CIPHER_MODE_CFB NO_DEFAULT_ENTROPY_SOURCES NO_PLATFORM_ENTROPY";

/// What a test may need that the platform, or the template that is built for it here, does not have.
pub fn lacks(target: &Target, need: &str) -> bool {
    match *target {
        Target::WEB => ["ENet", "threads"].contains(&need),
        Target::WEB_THREADS | Target::WINDOWS => ["ENet", "3D"].contains(&need),
        _ => false,
    }
}

pub fn built(target: &Target) -> Result<PathBuf> {
    let (own, file) = match target.name {
        "web" => (
            "platform=web dlink_enabled=yes threads=no optimize=size",
            "web.template_release.wasm32.nothreads.dlink.zip",
        ),
        "web-threads" => (
            "platform=web dlink_enabled=yes threads=yes optimize=none disable_3d=yes",
            "web.template_release.wasm32.dlink.zip",
        ),
        _ => (
            "platform=windows windows_subsystem=console optimize=none disable_3d=yes opengl3=no",
            "windows.template_release.x86_64.exe",
        ),
    };
    let version = &Godot::find()?.version;
    let recipe = format!("{version} {} {own} {OPTIONS}", emscripten::VERSION);
    let folder = cache::made(&format!("template-{}", target.name), &recipe, |folder| {
        let shell = Shell::new()?;
        let source = cache::made("godot-source", version, fetch)?;
        // Builds for different platforms share the files that they generate.
        let lock = File::create(source.join("building"))?;
        lock.lock()?;
        shell.change_dir(source.join("godot"));
        apt::install(&["scons"])?;
        let (options, jobs) = (OPTIONS.split_whitespace(), std::thread::available_parallelism()?);
        let (own, jobs) = (own.split(' '), jobs.to_string());
        let scons = cmd!(shell, "/usr/bin/scons --jobs {jobs} {options...} {own...}");
        if *target == Target::WINDOWS {
            apt::install(&["g++-mingw-w64-x86-64-posix", "lld"])?;
            // MinGW's own linker takes a very long time over unoptimised code, and Debian's
            // compiler lets another be chosen only in the place of this helper.
            shell.write_file("linker/collect2", "#!/bin/sh\nexec ld.lld \"$@\"\n")?;
            cmd!(shell, "chmod +x linker/collect2").run()?;
            scons.arg("linkflags=-Blinker/").run()?;
        } else {
            scons.envs(emscripten::environment()?).run()?;
        }
        Ok(shell.copy_file(format!("bin/godot.{file}"), folder.join(file))?)
    })?;
    Ok(folder.join(file))
}

fn fetch(folder: &Path) -> Result<()> {
    apt::install(&["bzip2", "xz-utils"])?;
    let (shell, suite) = (Shell::new()?, Suite::open(GODOT_SUITE, "amd64")?);
    let unpack = |suite: &Suite, package: &str, part: &str, into: &str| -> Result<()> {
        let archive = suite.upstream_source(package)?;
        let pattern = (!part.is_empty()).then(|| format!("*/{part}"));
        let strip = format!("--strip-components={}", 1 + pattern.iter().len());
        shell.create_dir(into)?;
        let tar = cmd!(shell, "tar --extract --file {archive} --directory {into} {strip}");
        Ok(tar.args(["--wildcards", "--no-wildcards-match-slash"]).args(pattern).run()?)
    };
    shell.change_dir(folder);
    unpack(&suite, "godot", "", "godot")?;
    // Unoptimised, each call of GDScript takes about 80 KiB of stack, which no real engine does.
    let (module, start) = ("godot/modules/gdscript/SCsub", "env_gdscript = env_modules.Clone()\n");
    let optimise = r#"env_gdscript.Append(CCFLAGS=["-Os"] * (env["optimize"] == "none"))"#;
    shell.write_file(
        module,
        shell.read_file(module)?.replace(start, &format!("{start}{optimise}\n")),
    )?;

    shell.change_dir("godot/thirdparty");
    for [library, from, package, part] in LIBRARIES {
        let other = (from != GODOT_SUITE).then(|| Suite::open(from, "amd64")).transpose()?;
        unpack(other.as_ref().unwrap_or(&suite), package, part, library)?;
    }
    DEFAULTS.iter().try_for_each(|[file, default]| shell.copy_file(default, file))?;
    let options =
        String::from_iter(MBEDTLS.split(' ').map(|name| format!("#define MBEDTLS_{name}\n")));
    shell.write_file(
        "mbedtls/include/godot_core_mbedtls_config.h",
        options + "#include <limits.h>\n",
    )?;
    Ok(shell.write_file("certs/ca-bundle.crt", "")?)
}
