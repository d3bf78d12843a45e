//! Runs, checks and formats Turmeric programs.

fn main() {}
