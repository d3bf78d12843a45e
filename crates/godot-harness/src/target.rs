//! The platforms that the addons are built for, and how Godot names each.

use std::env::consts;
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum System {
    Linux,
    Windows,
    MacOs,
    Android,
    Ios,
    Web,
}

/// What one library in an addon serves.
#[derive(Debug, PartialEq, Eq)]
pub struct Target {
    /// As the chores take it.
    pub name: &'static str,
    pub system: System,
    /// Godot's feature tags: the library's key in a `.gdextension` file, and its folder.
    pub tags: &'static str,
    /// Rust's names. With two, the library is a universal one.
    pub triples: &'static [&'static str],
}

const fn target(
    name: &'static str,
    system: System,
    tags: &'static str,
    triples: &'static [&'static str],
) -> Target {
    Target { name, system, tags, triples }
}

const EMSCRIPTEN: &[&str] = &["wasm32-unknown-emscripten"];

impl Target {
    pub const LINUX: Self =
        target("linux", System::Linux, "linux.x86_64", &["x86_64-unknown-linux-gnu"]);
    pub const LINUX_ARM64: Self =
        target("linux-arm64", System::Linux, "linux.arm64", &["aarch64-unknown-linux-gnu"]);
    pub const WINDOWS: Self =
        target("windows", System::Windows, "windows.x86_64", &["x86_64-pc-windows-msvc"]);
    pub const MACOS: Self =
        target("macos", System::MacOs, "macos", &["aarch64-apple-darwin", "x86_64-apple-darwin"]);
    pub const ANDROID: Self =
        target("android", System::Android, "android.arm64", &["aarch64-linux-android"]);
    pub const IOS: Self = target("ios", System::Ios, "ios.arm64", &["aarch64-apple-ios"]);
    pub const WEB: Self = target("web", System::Web, "web.nothreads.wasm32", EMSCRIPTEN);
    pub const WEB_THREADS: Self =
        target("web-threads", System::Web, "web.threads.wasm32", EMSCRIPTEN);

    /// Those that a release holds.
    pub const ALL: [&Self; 8] = [
        &Self::LINUX,
        &Self::LINUX_ARM64,
        &Self::WINDOWS,
        &Self::MACOS,
        &Self::ANDROID,
        &Self::IOS,
        &Self::WEB,
        &Self::WEB_THREADS,
    ];

    pub fn named(name: &str) -> Result<&'static Self, String> {
        let names = || Self::ALL.map(|target| target.name).join(", ");
        let found = Self::ALL.into_iter().find(|target| target.name == name);
        found.ok_or_else(|| format!("the platforms are {}", names()))
    }

    /// This computer, which need not be among [`Self::ALL`].
    pub fn host() -> &'static Self {
        static HOST: LazyLock<&Target> = LazyLock::new(|| {
            let tags = format!("{}.{}", consts::OS, architecture());
            let listed = Target::ALL.into_iter().find(|it| [&tags, consts::OS].contains(&it.tags));
            let system = if cfg!(windows) { System::Windows } else { System::Linux };
            listed.unwrap_or_else(|| {
                Box::leak(Box::new(target("host", system, tags.leak(), &["host-tuple"])))
            })
        });
        &HOST
    }

    /// Whether it gets the editor's library, the JIT and `gdtur`.
    pub fn is_desktop(&self) -> bool {
        matches!(self.system, System::Linux | System::Windows | System::MacOs)
    }

    /// The file that a package's library is built as.
    pub fn library(&self, package: &str) -> String {
        let name = package.replace('-', "_");
        match self.system {
            System::Linux | System::Android => format!("lib{name}.so"),
            System::MacOs | System::Ios => format!("lib{name}.dylib"),
            System::Windows => format!("{name}.dll"),
            System::Web => format!("{name}.wasm"),
        }
    }

    /// The file that a program is built as.
    pub fn program(&self, name: &str) -> String {
        format!("{name}{}", if self.system == System::Windows { ".exe" } else { "" })
    }
}

/// Godot's name for this computer's processor.
pub(crate) fn architecture() -> &'static str {
    match consts::ARCH {
        "aarch64" => "arm64",
        "x86" => "x86_32",
        "riscv64" => "rv64",
        same => same,
    }
}
