//! Running the cases of `bench/cases.gd`, and checking that the sides agree.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use godot_harness::{Run, workspace};

/// Lua has no single-precision floats, and the sides print different numbers of digits.
const FLOAT_TOLERANCE: f64 = 1e-5;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    GdScript,
    Jit,
    Interpreter,
    Rust,
    LuaJit,
    /// The first call of a script that has never run.
    Cold,
    /// The first call of a script that was warm before it was freed.
    Reloaded,
    /// GDScript in the interpreter's process, which is that side's baseline.
    GdScriptAgain,
}

impl Side {
    const COUNT: usize = Self::GdScriptAgain as usize + 1;

    fn parse(word: &str, gdscript: Self) -> Result<Self> {
        Ok(match word {
            "gdscript" => gdscript,
            "jit" => Self::Jit,
            "interpreter" => Self::Interpreter,
            "rust" => Self::Rust,
            "luajit" => Self::LuaJit,
            "cold" => Self::Cold,
            "reloaded" => Self::Reloaded,
            _ => bail!("the benchmark named an unknown side, {word}"),
        })
    }
}

pub struct Case {
    /// Its group and its name, such as `compute/trees`.
    pub path: String,
    result: f64,
    /// Each side's time at each turn, in microseconds.
    times: [Vec<f64>; Side::COUNT],
}

impl Case {
    pub fn group(&self) -> &str {
        self.path.split_once('/').map_or(&self.path, |(group, _)| group)
    }

    pub fn is_cold(&self) -> bool {
        self.group() == "cold"
    }

    pub fn time(&self, side: Side) -> Option<f64> {
        median(self.times[side as usize].clone())
    }

    /// How many times as fast as GDScript a side is. A shared machine changes its speed from one
    /// second to the next, so only times of the same turn are compared.
    pub fn ratio(&self, side: Side) -> Option<f64> {
        let baseline = if side == Side::Interpreter { Side::GdScriptAgain } else { Side::GdScript };
        let turns = self.times[baseline as usize].iter().zip(&self.times[side as usize]);
        median(turns.map(|(baseline, time)| baseline / time).collect())
    }

    fn agrees(&self, result: f64) -> bool {
        let tolerance = if self.result.fract() == 0.0 { 0.0 } else { FLOAT_TOLERANCE };
        (result - self.result).abs() <= tolerance * self.result.abs()
    }
}

fn median(mut numbers: Vec<f64>) -> Option<f64> {
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len() / 2).copied()
}

pub struct Race {
    cases: Vec<Case>,
}

impl Race {
    /// The interpreter has a process of its own, so that no script that a case loads has native code.
    pub fn run(game: &dyn Fn() -> Run, rounds: u32, filter: &str, kernels: &Path) -> Result<Self> {
        let run = |jit| {
            game()
                .env("TURMERIC_JIT", jit)
                .args(["--fixed-fps", "60"])
                .user_args(["race", &rounds.to_string(), filter])
                .user_args([kernels, &workspace().join("bench/compute/main.lua")])
                .time_limit(Duration::from_secs(300) * rounds)
                .run()
        };
        let race = Self::read(&run("1")?.text, &run("0")?.text)?;
        ensure!(!race.cases.is_empty(), "no case has {filter:?} in its path");
        Ok(race)
    }

    pub fn read(with_jit: &str, without_jit: &str) -> Result<Self> {
        let mut race = Self { cases: Vec::new() };
        race.add(with_jit, Side::GdScript)?;
        race.add(without_jit, Side::GdScriptAgain)?;
        Ok(race)
    }

    fn add(&mut self, log: &str, gdscript: Side) -> Result<()> {
        for line in log.lines() {
            let ["bench", path, side, result, time] = line.split(' ').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let result = result.parse().with_context(|| format!("no result in {line:?}"))?;
            let index = self.cases.iter().position(|case| case.path == path).unwrap_or_else(|| {
                self.cases.push(Case { path: path.to_owned(), result, times: Default::default() });
                self.cases.len() - 1
            });
            let case = &mut self.cases[index];
            ensure!(case.agrees(result), "{path}: {side} gave {result}, not {}", case.result);
            case.times[Side::parse(side, gdscript)? as usize].push(time.parse()?);
        }
        Ok(())
    }

    pub fn groups(&self) -> impl Iterator<Item = &[Case]> {
        self.cases.chunk_by(|a, b| a.group() == b.group())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_side_is_judged_by_its_middle_turn() {
        let log = "Godot Engine\nbench a/b gdscript 7 900\nbench a/b jit 7 75\n\
                   bench a/b gdscript 7 300\nbench a/b jit 7 70\n\
                   bench a/b gdscript 7 650\nbench a/b jit 7 50\n";
        let case = &Race::read(log, "").unwrap().cases[0];
        assert_eq!((case.ratio(Side::Jit), case.ratio(Side::Rust)), (Some(12.0), None));
    }

    #[test]
    fn the_interpreter_is_judged_by_the_gdscript_of_its_own_process() {
        let with_jit = "bench a/b gdscript 7 600\nbench a/b jit 7 50";
        let race = Race::read(with_jit, "bench a/b gdscript 7 900\nbench a/b interpreter 7 300");
        let case = &race.unwrap().cases[0];
        assert_eq!((case.ratio(Side::Jit), case.ratio(Side::Interpreter)), (Some(12.0), Some(3.0)));
        assert!(Race::read(with_jit, "bench a/b interpreter 8 300").is_err());
    }

    #[test]
    fn sides_must_agree() {
        let read = |first, second| {
            Race::read(&format!("bench a/b gdscript {first} 9\nbench a/b jit {second} 5"), "")
        };
        assert!(read("9829916368", "9829916369").is_err());
        assert!(read("7", "<null>").is_err());
        assert!(read("2010.1501", "2010.2").is_err());
        assert!(read("2010.1501", "2010.15009").is_ok());
    }
}
