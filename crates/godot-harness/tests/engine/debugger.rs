//! The real editor debugs a game that it has started. With `SCREENSHOTS` set to a folder, the
//! editor is drawn on a virtual display and leaves pictures there.

use std::env;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::Result;
use godot_harness::Project;

#[test]
fn breakpoints_steps_errors_the_repl_and_the_profiler() -> Result<()> {
    let project = Project::copy("tests/engine/debugger")?;
    let free_port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
    let mut run =
        project.editor("res://driver.gd")?.args(["--debug-server", &format!("tcp://{free_port}")]);
    if let Some(folder) = env::var_os("SCREENSHOTS") {
        run = run.windowed().user_args([folder]);
    }
    // The editor never frees the row of a breakpoint that is removed from its list.
    let run = run.allow("ObjectDB instances leaked").allow("ShapedTextDataAdvanced");
    run.expect("ready with 26").expect("division by zero").expect("poked").run().map(drop)
}
