//! Chooses how the interpreter goes from one operation to the next.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(threaded)");
    // Operations call each other only where the optimiser is known to make those calls jumps.
    let optimised = matches!(env::var("OPT_LEVEL").as_deref(), Ok("2" | "3"));
    let checked = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    let architecture = env::var("CARGO_CFG_TARGET_ARCH").unwrap_or_default();
    if optimised && !checked && matches!(architecture.as_str(), "x86_64" | "aarch64") {
        println!("cargo::rustc-cfg=threaded");
    }
}
