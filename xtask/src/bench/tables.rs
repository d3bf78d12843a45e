//! A race's ratios as tables.

use super::markdown_table;
use super::race::{Case, Race, Side};

const RIVALS: [(&str, Side); 4] = [
    ("JIT on", Side::Jit),
    ("JIT off", Side::Interpreter),
    ("Rust", Side::Rust),
    ("LuaJIT", Side::LuaJit),
];
const STAGES: [(&str, Side); 4] = [
    ("Cold", Side::Cold),
    ("Reloaded", Side::Reloaded),
    ("Warm", Side::Jit),
    ("JIT off", Side::Interpreter),
];

/// A figure for a whole group. There is none for a side that lacks one of its cases.
type Summary = fn(&[Case], Side) -> Option<f64>;

const SUMMARIES: [(&str, &str, Summary); 4] = [
    ("compute", "geometric mean", geometric_mean),
    ("everyday", "geometric mean", geometric_mean),
    ("everyday", "least", least),
    ("cold", "geometric mean", geometric_mean),
];

pub fn write(race: &Race, build: &str) -> String {
    let (cold, warm): (Vec<_>, Vec<_>) = race.groups().partition(|group| group[0].is_cold());
    let tables = [
        table(&format!("{build}: times as fast as typed GDScript"), &warm, RIVALS),
        table(&format!("{build}: a first call, times as fast as typed GDScript"), &cold, STAGES),
    ];
    Vec::from_iter(tables.into_iter().flatten()).join("\n")
}

fn table(heading: &str, groups: &[&[Case]], columns: [(&str, Side); 4]) -> Option<String> {
    let titles = ["Case", "GDScript, ms"].into_iter().chain(columns.map(|(title, _)| title));
    let mut rows: Vec<Vec<String>> = vec![titles.map(String::from).collect()];
    let mut add = |name: String, time: Option<f64>, ratio: &dyn Fn(Side) -> Option<f64>| {
        let time = time.map_or_else(String::new, |time| format!("{:.0}", time / 1000.0));
        let ratios = columns.map(|(_, side)| ratio(side).map_or_else(String::new, figure));
        rows.push([name, time].into_iter().chain(ratios).collect());
    };
    for &group in groups {
        for case in group {
            add(case.path.clone(), case.time(Side::GdScript), &|side| case.ratio(side));
        }
        for (name, title, summary) in SUMMARIES {
            if group.len() > 1 && group[0].group() == name {
                add(format!("**{name}, {title}**"), None, &|side| summary(group, side));
            }
        }
    }
    (!groups.is_empty()).then(|| markdown_table(heading, &rows))
}

pub fn geometric_mean(cases: &[Case], side: Side) -> Option<f64> {
    let logarithms: Option<f64> = cases.iter().map(|case| Some(case.ratio(side)?.ln())).sum();
    Some((logarithms? / cases.len() as f64).exp())
}

fn least(cases: &[Case], side: Side) -> Option<f64> {
    cases.iter().try_fold(f64::INFINITY, |least, case| Some(least.min(case.ratio(side)?)))
}

/// A ratio with no more digits than the noise allows.
pub fn figure(ratio: f64) -> String {
    let decimals = if ratio < 2.0 { 2 } else { usize::from(ratio < 20.0) };
    format!("{ratio:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(log: &str) -> Vec<String> {
        let text = write(&Race::read(log, "").unwrap(), "Build");
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
    }

    #[test]
    fn a_group_is_summed_up_for_the_sides_that_ran_all_of_it() {
        let rows = rows(
            "bench everyday/a gdscript 1 800\nbench everyday/a jit 1 100\n\
             bench everyday/a rust 1 100\n\
             bench everyday/b gdscript 1 800\nbench everyday/b jit 1 400\n",
        );
        assert_eq!(
            rows[6..],
            [
                "| **everyday, geometric mean** | | 4.0 | | | |",
                "| **everyday, least** | | 2.0 | | | |"
            ]
        );
    }

    #[test]
    fn first_calls_have_a_table_of_their_own() {
        let rows = rows(
            "bench cold/a gdscript 1 8000\nbench cold/a cold 1 4000\n\
             bench cold/a jit 1 1000\nbench cold/a reloaded 1 2000\n",
        );
        assert_eq!(rows[2], "| Case | GDScript, ms | Cold | Reloaded | Warm | JIT off |");
        assert_eq!(rows[4..], ["| cold/a | 8 | 2.0 | 4.0 | 8.0 | |"]);
    }
}
