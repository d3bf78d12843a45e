//! Running the cases of `bench/race.gd`, checking that the sides agree, and tabulating the ratios.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use godot_harness::{Run, workspace};

use super::markdown_table;

/// Lua has no single-precision floats, and the sides print different numbers of digits.
const FLOAT_TOLERANCE: f64 = 1e-5;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    GdScript,
    Jit,
    Interpreter,
    Rust,
    LuaJit,
}

impl Side {
    const RIVALS: [Self; 4] = [Self::Jit, Self::Interpreter, Self::Rust, Self::LuaJit];

    fn parse(word: &str) -> Result<Self> {
        Ok(match word {
            "gdscript" => Self::GdScript,
            "jit" => Self::Jit,
            "interpreter" => Self::Interpreter,
            "rust" => Self::Rust,
            "luajit" => Self::LuaJit,
            _ => bail!("the benchmark named an unknown side, {word}"),
        })
    }
}

pub struct Case {
    /// Its group and its name, such as `compute/trees`.
    pub path: String,
    result: f64,
    /// The best time of each side, in microseconds.
    best: [Option<f64>; 5],
}

impl Case {
    /// How many times as fast as GDScript a side is.
    pub fn ratio(&self, side: Side) -> Option<f64> {
        Some(self.best[Side::GdScript as usize]? / self.best[side as usize]?)
    }

    fn agrees(&self, result: f64) -> bool {
        let tolerance = if self.result.fract() == 0.0 { 0.0 } else { FLOAT_TOLERANCE };
        (result - self.result).abs() <= tolerance * self.result.abs()
    }
}

pub struct Race {
    pub cases: Vec<Case>,
}

impl Race {
    pub fn run(game: Run, rounds: u32, filter: &str, kernels: &Path) -> Result<Self> {
        let output = game
            .args(["--fixed-fps", "60"])
            .user_args(["race", &rounds.to_string(), filter])
            .user_args([kernels, &workspace().join("bench/compute/main.lua")])
            .time_limit(Duration::from_secs(300) * rounds)
            .run()?;
        let race = Self::read(&output.text)?;
        ensure!(!race.cases.is_empty(), "no case has {filter:?} in its path");
        Ok(race)
    }

    fn read(log: &str) -> Result<Self> {
        let mut cases: Vec<Case> = Vec::new();
        for line in log.lines() {
            let ["bench", path, side, result, time] = line.split(' ').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let result = result.parse().with_context(|| format!("no result in {line:?}"))?;
            if cases.last().is_none_or(|case| case.path != path) {
                cases.push(Case { path: path.to_owned(), result, best: [None; 5] });
            }
            let case = cases.last_mut().expect("one was just added");
            ensure!(case.agrees(result), "{path}: {side} gave {result}, not {}", case.result);
            let time: f64 = time.parse()?;
            let best = &mut case.best[Side::parse(side)? as usize];
            *best = Some(best.map_or(time, |best| best.min(time)));
        }
        Ok(Self { cases })
    }

    pub fn table(&self, build: &str) -> String {
        let titles = ["Case", "GDScript, ms", "JIT on", "JIT off", "Rust", "LuaJIT"];
        let mut rows = vec![titles.map(String::from).to_vec()];
        let row = |name: &str, time: Option<f64>, ratio: &dyn Fn(Side) -> Option<f64>| {
            let time = time.map_or_else(String::new, |time| format!("{:.0}", time / 1000.0));
            let ratios = Side::RIVALS.map(|side| ratio(side).map_or_else(String::new, figure));
            [name.to_owned(), time].into_iter().chain(ratios).collect()
        };
        for group in
            self.cases.chunk_by(|a, b| a.path.split('/').next() == b.path.split('/').next())
        {
            for case in group {
                rows.push(row(&case.path, case.best[Side::GdScript as usize], &|side| {
                    case.ratio(side)
                }));
            }
            if group.len() > 1 && group[0].path.starts_with("compute/") {
                rows.push(row("**compute, geometric mean**", None, &|side| {
                    geometric_mean(group, side)
                }));
            }
        }
        markdown_table(&format!("{build}: times as fast as typed GDScript"), &rows)
    }
}

fn geometric_mean(cases: &[Case], side: Side) -> Option<f64> {
    let logarithms: Option<f64> = cases.iter().map(|case| Some(case.ratio(side)?.ln())).sum();
    Some((logarithms? / cases.len() as f64).exp())
}

/// A ratio with no more digits than the noise allows.
pub fn figure(ratio: f64) -> String {
    let decimals = if ratio < 2.0 { 2 } else { usize::from(ratio < 20.0) };
    format!("{ratio:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_side_is_judged_by_its_best_round() {
        let log = "Godot Engine\nbench a/b gdscript 7 900\nbench a/b jit 7 50\n\
                   bench a/b gdscript 7 600\nbench a/b jit 7 70\n";
        let case = &Race::read(log).unwrap().cases[0];
        assert_eq!((case.ratio(Side::Jit), case.ratio(Side::Rust)), (Some(12.0), None));
    }

    #[test]
    fn sides_must_agree() {
        let read = |first, second| {
            Race::read(&format!("bench a/b gdscript {first} 9\nbench a/b jit {second} 5"))
        };
        assert!(read("9829916368", "9829916369").is_err());
        assert!(read("7", "<null>").is_err());
        assert!(read("2010.1501", "2010.2").is_err());
        assert!(read("2010.1501", "2010.15009").is_ok());
    }
}
