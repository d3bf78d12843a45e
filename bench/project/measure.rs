//! Runs a command, and prints its processor time in milliseconds and its peak memory in KiB.
//! For 64-bit Linux.

use std::process::{Command, ExitCode};

/// `struct rusage`. A time is seconds and microseconds.
#[repr(C)]
#[derive(Default)]
struct Usage {
    user: [i64; 2],
    system: [i64; 2],
    peak_kibibytes: i64,
    others: [i64; 13],
}

const CHILDREN: i32 = -1;

unsafe extern "C" {
    safe fn getrusage(who: i32, usage: &mut Usage) -> i32;
}

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let status = Command::new(&words[0]).args(&words[1..]).status().expect("the command starts");
    let mut usage = Usage::default();
    assert_eq!(getrusage(CHILDREN, &mut usage), 0);
    let microseconds: i64 = [usage.user, usage.system].iter().map(|t| t[0] * 1_000_000 + t[1]).sum();
    println!("\nprocess {}\npeak {}", microseconds as f64 / 1000.0, usage.peak_kibibytes);
    ExitCode::from(status.code().map_or(u8::MAX, |code| code as u8))
}
