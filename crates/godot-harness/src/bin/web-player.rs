//! `web-player PAGE ARGUMENT...` plays a web export in headless Chromium as though it were a command:
//! it prints the game's output, and ends with its exit code.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use godot_harness::emulation::browser::{Browser, CRASH, EXIT};

fn main() -> Result<ExitCode> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let (page, arguments) = words.split_first().context("no page was named")?;
    let mut browser = Browser::open(Path::new(page), arguments)?;
    loop {
        let line = browser.line()?;
        if let Some(code) = line.strip_prefix(EXIT) {
            return Ok(code.parse::<u8>()?.into());
        }
        println!("{line}");
        if line.starts_with(CRASH) {
            return Ok(ExitCode::FAILURE);
        }
    }
}
