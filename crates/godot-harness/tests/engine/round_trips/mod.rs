//! Generated values of generated types go unchanged through every way of storing or sending one.
//!
//! `SEED=7 SAMPLES=200` tries others than CI does, and `TURMERIC_TEST_KEEP=1` keeps their scripts.

mod leaves;
mod spelling;
mod types;
mod values;

use std::time::Duration;

use anyhow::{Context, Result};
use fastrand::Rng;
use godot_harness::Project;
use types::Family;

/// How many values of each type are tried.
const VALUES: usize = 3;

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| text.parse().expect("a setting is a number"))
}

/// A module with types, values of one of them, and a function that lists a value's leaves.
fn module(number: u64, seed: u64) -> String {
    let random = &mut Rng::with_seed(seed.wrapping_mul(1_000_003).wrapping_add(number));
    let family = Family::generate(random);
    let whole = family.whole(random);
    let values = Vec::from_iter((0..VALUES).map(|_| values::literal(&family, &whole, random)));
    format!(
        "(defmodule sample_{number}/model\n(export Whole make spell)\n{family}\n(defalias Whole {whole})\n\
         (defn make [] : (Vec Whole)\n[{}])\n{})\n",
        values.join("\n"),
        spelling::functions(&family, &whole),
    )
}

fn generated_project(samples: u64) -> Result<Project> {
    let project = Project::copy("tests/engine/round_trips")?;
    for number in 0..samples {
        project.write(&format!("sample_{number}/model.tur"), module(number, setting("SEED", 1)))?;
        for script in ["carrier", "keeper", "file"] {
            let template = project.read(&format!("templates/{script}.txt"))?;
            let text = template.replace("NUMBER", &number.to_string());
            let text = text.replace("IS_BINARY", &number.is_multiple_of(2).to_string());
            project.write(&format!("sample_{number}/{script}.tur"), text)?;
        }
    }
    project.import()?;
    Ok(project)
}

#[test]
fn generated_values_arrive_whole() -> Result<()> {
    let samples = setting("SAMPLES", 16);
    let project = generated_project(samples)?;
    let (count, patience) = (samples as usize * VALUES, Duration::from_secs(180 + 5 * samples));
    let script = |name| project.script(name).time_limit(patience);

    let routes =
        "data, JSON, store_var, var_to_str, duplicate, .tres, .res, .tscn, .scn, defformat";
    script("res://store.gd").expect(format!("{count} values came back through {routes}")).run()?;
    script("res://damage.gd").expect("damaged values were read or refused").run()?;

    let mut server = script("res://send.gd").expect(format!("{count} values arrived")).start()?;
    server.wait_for(" is open")?;
    let printed = server.output()?.text;
    let port = printed.lines().find_map(|it| it.strip_prefix("port ")?.strip_suffix(" is open"));
    let client = script("res://send.gd").user_args([port.context("the server named no port")?]);
    let client = client.start()?;
    server.finish()?;
    client.finish().map(drop)
}
