//! After random edits, the code in use is what compiling everything afresh gives.
//!
//! `SEED` and `SESSIONS` choose other edits, and more.

use std::collections::BTreeMap;

use turmeric_bytecode::{Unit, disassemble};
use turmeric_engine_api::{CompiledScript, Sharing};
use turmeric_godot_types::Scripts;

use super::Running;
use super::varied::{FILES, spell};
use crate::Game;

/// Readings are counted from here, so that their numbers can be told from the scripts' own.
const FIRST_READING: u32 = 1_000_000;

struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }
}

#[test]
fn random_edits_end_as_a_fresh_compilation_does() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (first, mut compared) = (setting("SEED", 1), 0);
    let sessions = setting("SESSIONS", 12);
    for seed in first..first + sessions {
        compared += edit_at_random(seed);
    }
    assert!(compared as u64 > 10 * sessions, "only {compared} scripts compiled");
}

/// Gives how many scripts' code it has compared.
fn edit_at_random(seed: u64) -> usize {
    let (mut random, mut game) = (Random(seed), Game::new(&[]));
    while game.compiler.world.next_number() < FIRST_READING {}
    let mut choices = vec![vec![0; 64]; FILES.len()];
    let text = |file: usize, chosen: &[usize]| {
        let mut chosen = chosen.iter();
        spell(FILES[file].1, |count| chosen.next().unwrap() % count)
    };
    (0..FILES.len()).for_each(|file| game.write(FILES[file].0, &text(file, &choices[file])));
    let (mut running, mut compared) = (Running::new(game), 0);
    running.assert_sound();
    for _ in 0..8 {
        let mut story = format!("SEED={seed} SESSIONS=1");
        for _ in 0..=random.below(4) {
            let file = random.below(FILES.len());
            let (name, before) = (FILES[file].0, text(file, &choices[file]));
            choices[file][random.below(FILES[file].1.matches('{').count())] = random.below(360);
            let after = text(file, &choices[file]);
            match random.below(12) {
                0 => drop(running.edit(name, None)),
                1 => drop(running.edit(name, Some(&after[..random.below(after.len())]))),
                2 => drop(running.game.try_compile(name, Sharing::Private(None))),
                3 | 4 => drop(verdict(&mut running.game, name, &after)),
                _ => {}
            }
            running.edit(name, Some(&after));
            story += &format!("\n{name}: {}", first_difference(&before, &after));
        }
        compare_verdicts(&mut running, &story);
        compared += compare_code(&mut running, &story);
    }
    compared
}

/// Whether a text is sound, and what is wrong in the text itself.
fn verdict(game: &mut Game, name: &str, text: &str) -> (bool, Vec<String>) {
    let path = format!("res://{name}");
    let outcome = game.compiler.check_script(&game.files, &path, text);
    let files = game.compiler.files();
    let own = outcome.diagnostics.iter().filter(|it| files.get(it.span.file).path == path);
    (outcome.value.is_some(), own.map(|it| format!("{}: {}", it.span.start, it.message)).collect())
}

fn compare_verdicts(running: &mut Running, story: &str) {
    let mut fresh = Game::new(&[]);
    fresh.files.0 = running.game.files.0.clone();
    for name in running.scripts.keys() {
        let text = fresh.files.0[&format!("res://{name}")].clone();
        let expected = verdict(&mut fresh, name, &text);
        assert_eq!(verdict(&mut running.game, name, &text), expected, "{name} after {story}");
    }
}

/// The same compiler starts again from nothing, since only it gives things the same numbers.
fn compare_code(running: &mut Running, story: &str) -> usize {
    let (incremental, texts) = (listings(running), running.game.files.0.clone());
    for is_emptied in [true, false] {
        for (path, text) in &texts {
            running.game.files.0.insert(path.clone(), if is_emptied { ";" } else { text }.into());
            running.game.compiler.invalidate(path);
        }
        running.game.compiler.review_answers(&running.game.files);
    }
    running.scripts.clear();
    let earlier = std::mem::take(&mut running.shared);
    running.follow();
    let fresh = listings(running);
    let is_sound = running.scripts.values().all(Result::is_ok);
    for (name, expected) in &fresh {
        // A shared unit is made again only along with a script that compiles.
        if is_sound || running.scripts.contains_key(name) {
            let found = incremental.get(name).map_or("nothing", String::as_str);
            assert!(
                found == expected,
                "{name}: {} after {story}",
                first_difference(found, expected)
            );
        }
    }
    earlier.into_iter().for_each(|(file, unit)| _ = running.shared.entry(file).or_insert(unit));
    fresh.keys().filter(|name| running.scripts.contains_key(*name)).count()
}

fn listings(running: &Running) -> BTreeMap<String, String> {
    let scripts = running.scripts.iter().filter_map(|(name, it)| Some((name, it.as_ref().ok()?)));
    let scripts = scripts.map(|(name, script)| (name.clone(), script_listing(script)));
    let shared = running.shared.iter();
    let shared = shared
        .map(|(file, it)| (file.clone(), format!("{:?}\n{}", it.provided, listing(&it.unit))));
    scripts.chain(shared).collect()
}

fn script_listing(script: &CompiledScript) -> String {
    let (mut class, mut defaults) = (script.class.clone(), String::new());
    // Later versions of a base may have added slots that this class has no use for.
    class.field_slots.clear();
    while class.method_slots.pop_if(|slot| slot.is_none()).is_some() {}
    for code in class.properties.iter_mut().filter_map(|it| it.defaults_code.take()) {
        defaults.extend(listing(&code.unit).lines().filter(|line| !line.starts_with("  ; ")));
    }
    let units = String::from_iter(script.units.iter().map(|it| listing(&it.unit)));
    format!("{class:#?}\n{:#?}\n{units}\n{defaults}", script.functions)
}

fn listing(unit: &Unit) -> String {
    let text = format!("{:?}\n{}", unit.globals, disassemble(unit));
    let is_reading = |digits: &str| {
        digits.parse().is_ok_and(|number| (FIRST_READING..2 * FIRST_READING).contains(&number))
    };
    let words = text.split_inclusive(|c: char| !c.is_ascii_digit());
    let masked = |word| match is_reading(str::trim_end_matches(word, |c: char| !c.is_ascii_digit()))
    {
        true => "reading\n",
        false => word,
    };
    words.map(masked).collect()
}

fn first_difference(first: &str, second: &str) -> String {
    let differing = first.lines().chain([""]).zip(second.lines().chain([""])).find(|(a, b)| a != b);
    differing
        .map_or("no difference".into(), |(a, b)| format!("`{}` against `{}`", a.trim(), b.trim()))
}
