//! What an edit compiles again, and that this is enough.

mod random;
mod reach;
mod varied;

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use turmeric_bytecode::SharedUnit;
use turmeric_engine_api::{CompiledScript, Sharing};

use crate::Game;

/// A game with every script loaded, which follows edits as the addon does.
struct Running {
    game: Game,
    /// The last attempt at each script. Files under `lib/` are only imported.
    scripts: BTreeMap<String, Result<CompiledScript, String>>,
    shared: BTreeMap<String, SharedUnit>,
}

impl Running {
    fn new(game: Game) -> Self {
        let mut running = Self { game, scripts: BTreeMap::new(), shared: BTreeMap::new() };
        running.follow();
        running
    }

    fn load(&mut self, name: &str) {
        let script = self.game.try_compile(name, Sharing::Shared);
        self.scripts.insert(name.into(), script);
        let units = self.game.compiler.take_shared_units();
        self.shared.extend(units.into_iter().map(|unit| (unit.file.to_string(), unit)));
    }

    fn assert_sound(&self) {
        let reports = self.scripts.values().filter_map(|script| script.as_ref().err());
        assert!(reports.clone().count() == 0, "{}", String::from_iter(reports.cloned()));
    }

    /// Writes or deletes a file, and gives the scripts that are compiled again for it.
    fn edit(&mut self, name: &str, text: Option<&str>) -> Vec<String> {
        match text {
            Some(text) => self.game.write(name, text),
            None => drop(self.game.files.0.remove(&format!("res://{name}"))),
        }
        self.scripts.remove(name);
        if text.is_some() {
            self.load(name);
        }
        self.scripts.retain(|name, _| !name.starts_with("lib/"));
        self.game.compiler.invalidate(&format!("res://{name}"));
        self.game.compiler.review_answers(&self.game.files);
        self.follow()
    }

    /// Compiles the scripts that are new, outdated or refused, and gives their names.
    fn follow(&mut self) -> Vec<String> {
        let names = self.game.files.0.keys().map(|path| path["res://".len()..].to_owned());
        let is_current = |name: &String| match self.scripts.get(name) {
            Some(Ok(script)) => !script.is_outdated.load(Ordering::Acquire),
            _ => name.starts_with("lib/"),
        };
        let mut due = Vec::from_iter(names.filter(|name| !is_current(name)));
        due.sort();
        due.iter().for_each(|name| self.load(name));
        due
    }
}
