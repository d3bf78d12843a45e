//! Scripts as mere text, in any language. It tells what they may do that no scene shows, such as
//! adding a group or naming a node. It may find too much, which only ever withholds a warning.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_project::paths;

/// A script without its comments, and with underscores for dashes.
pub struct Code {
    /// Empty for one that is built into a scene.
    pub path: String,
    text: String,
    counts: OnceLock<FxHashMap<Box<str>, usize>>,
}

/// The names that scripts make through one function.
#[derive(Default)]
pub struct Making {
    /// Those that are written at the call, spelt as in [`Code`].
    pub literals: FxHashSet<String>,
    /// The scripts that compute one.
    pub computed_in: Vec<Arc<Code>>,
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// C# writes `AddToGroup` for `add_to_group`.
fn snake_case(text: &str) -> String {
    let (mut spelt, mut last, mut is_quoted) = (String::new(), ' ', false);
    for character in text.chars() {
        is_quoted = (is_quoted ^ (character == '"')) && character != '\n';
        let is_hump = character.is_ascii_uppercase() && !is_quoted;
        spelt.extend((is_hump && last.is_ascii_lowercase()).then_some('_'));
        spelt.push(if is_hump { character.to_ascii_lowercase() } else { character });
        last = character;
    }
    spelt
}

impl Code {
    pub fn new(path: &str, text: &str) -> Self {
        let mut kept = String::with_capacity(text.len());
        match &*paths::extension(path) {
            "tur" | "sweet" => {
                let mut end = 0;
                for comment in turmeric_syntax::tokenize(text).iter().filter(|it| it.is_comment()) {
                    kept.push_str(&text[end..comment.start as usize]);
                    end = comment.end as usize;
                }
                kept.push_str(&text[end..]);
            }
            "gd" => {
                let tokens = gdscript_syntax::tokenize(text).into_iter().map(|it| &text[it.range]);
                kept.extend(tokens.filter(|token| !token.starts_with('#')));
            }
            "cs" => kept = format!("{text}\n{}", snake_case(text)),
            _ => kept.push_str(text),
        }
        Self { path: path.to_owned(), text: kept.replace('-', "_"), counts: OnceLock::new() }
    }

    /// What comes before and after each place where a name stands as a whole.
    fn around<'a>(&'a self, name: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let name = name.replace('-', "_");
        let starts = Vec::from_iter(self.text.match_indices(&name).map(|(at, _)| at));
        let sides =
            starts.into_iter().map(move |at| (&self.text[..at], &self.text[at + name.len()..]));
        sides.filter(|(before, after)| {
            !before.ends_with(is_in_word) && !after.starts_with(is_in_word)
        })
    }

    /// How often it has each word.
    fn counts(&self) -> &FxHashMap<Box<str>, usize> {
        self.counts.get_or_init(|| {
            let mut counts: FxHashMap<Box<str>, usize> = FxHashMap::default();
            for word in self.text.split(|it| !is_in_word(it)).filter(|word| !word.is_empty()) {
                match counts.get_mut(word) {
                    Some(count) => *count += 1,
                    None => drop(counts.insert(word.into(), 1)),
                }
            }
            counts
        })
    }

    pub fn count(&self, name: &str) -> usize {
        let spelt = name.replace('-', "_");
        match spelt.chars().all(is_in_word) {
            true => self.counts().get(&*spelt).copied().unwrap_or(0),
            false => self.around(name).count(),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.count(name) > 0
    }

    /// Whether it gives something a `name` that starts so.
    pub fn gives_name(&self, start: &str) -> bool {
        let start = start.replace('-', "_");
        self.around("name").chain(self.around("set_name")).any(|(_, after)| {
            let line = after.lines().next().unwrap_or_default();
            line.split_once(['"', '\'']).is_some_and(|(between, literal)| {
                literal.starts_with(&start) && !between.contains("_node") && !between.contains('$')
            })
        })
    }

    /// Whether it gives something a `name` that is in a variable.
    pub fn forwards_name(&self) -> bool {
        let assigned = self.around("name").filter_map(|(before, after)| {
            let start = before.trim_end_matches(turmeric_syntax::is_symbol_char);
            start.ends_with("(set! ").then_some(after).or_else(|| after.strip_prefix(" = "))
        });
        let passed =
            self.around("set_name").map(|(_, after)| after.strip_prefix('(').unwrap_or(after));
        assigned.chain(passed).any(|value| value.trim_start().starts_with(is_in_word))
    }

    /// Whether it has a name in quotes, other than to look a node up.
    pub fn quotes(&self, name: &str) -> bool {
        self.around(name).any(|(before, after)| {
            let call = before.rsplit(['\n', ')']).next().unwrap_or_default();
            before.ends_with('"')
                && after.starts_with('"')
                && !call.contains("get_node")
                && !call.ends_with("$\"")
                && !call.ends_with("%\"")
        })
    }

    /// Whether it has a name other than at the head of a definition or a call: as a value, or in quotes.
    pub fn passes(&self, name: &str) -> bool {
        let is_called = |before: &str, after: &str| match &*paths::extension(&self.path) {
            "tur" => {
                let word = before.trim_end_matches(turmeric_syntax::is_symbol_char);
                let line = before.rsplit('(').next().unwrap_or_default();
                word.ends_with('(') && after.starts_with([' ', ')', '\r', '\n'])
                    || line.starts_with("defn ")
            }
            _ => after.starts_with('('),
        };
        self.around(name).any(|(before, after)| !is_called(before, after))
    }

    /// How often it defines a function of a name.
    pub fn definitions(&self, name: &str) -> usize {
        let is_defined = |before: &str| {
            let mut words =
                before.rsplit([' ', '(']).filter(|word| !word.is_empty() && !word.starts_with('^'));
            matches!(words.next(), Some("defn" | "func"))
        };
        self.around(name).filter(|(before, _)| is_defined(before)).count()
    }

    /// Whether some line has both a text and a word.
    pub fn has_line(&self, text: &str, word: &str) -> bool {
        let text = text.replace('-', "_");
        self.text.lines().any(|line| line.contains(&text) && line.contains(word))
    }

    /// The first argument of each call of a function, where that is a literal.
    fn first_arguments(&self, function: &str) -> impl Iterator<Item = Option<&str>> {
        self.around(function).map(|(before, after)| {
            let mut rest = after.trim_start();
            rest = match after.strip_prefix('(') {
                Some(inside) => inside.trim_start().trim_start_matches('&'),
                // `(.function receiver argument)`
                None if before.ends_with("(.") => {
                    rest.trim_start_matches(turmeric_syntax::is_symbol_char).trim_start()
                }
                None => rest,
            };
            if let Some(keyword) = rest.strip_prefix(':') {
                return keyword.split(|it| !is_in_word(it)).next();
            }
            let (literal, after) = rest.strip_prefix(['"', '\''])?.split_once(['"', '\''])?;
            (!after.trim_start().starts_with(['+', '%', '.'])).then_some(literal)
        })
    }

    /// Adds what it makes through a function.
    pub fn add_to(self: &Arc<Self>, making: &mut Making, function: &str) {
        let arguments = Vec::from_iter(self.first_arguments(function));
        making.literals.extend(arguments.iter().flatten().map(|&literal| literal.to_owned()));
        making.computed_in.extend(arguments.contains(&None).then(|| self.clone()));
    }
}

pub(crate) struct Corpus {
    scripts: Vec<Arc<Code>>,
    by_word: FxHashMap<Box<str>, Vec<u32>>,
    makings: Mutex<FxHashMap<&'static str, Arc<Making>>>,
}

impl Corpus {
    pub fn new(scripts: Vec<Arc<Code>>) -> Self {
        let mut by_word: FxHashMap<Box<str>, Vec<u32>> = FxHashMap::default();
        for (code, index) in scripts.iter().zip(0..) {
            for word in code.counts().keys() {
                match by_word.get_mut(word) {
                    Some(users) => users.push(index),
                    None => drop(by_word.insert(word.clone(), vec![index])),
                }
            }
        }
        Self { scripts, by_word, makings: Mutex::default() }
    }

    /// A name of several words, such as a path, is looked for by its rarest.
    fn holding(&self, name: &str) -> impl Iterator<Item = &Arc<Code>> + use<'_> {
        let name = name.replace('-', "_");
        let words = name.split(|it| !is_in_word(it)).filter(|word| !word.is_empty());
        let users = words.map(|word| self.by_word.get(word).map_or(&[][..], Vec::as_slice));
        let fewest = users.min_by_key(|users| users.len()).unwrap_or_default();
        let is_word = name.chars().all(is_in_word);
        let scripts = fewest.iter().map(|&index| &self.scripts[index as usize]);
        scripts.filter(move |code| is_word || code.has(&name))
    }

    pub fn with_word(&self, name: &str) -> impl Iterator<Item = &Code> + use<'_> {
        self.holding(name).map(|code| &**code)
    }

    pub fn making(&self, function: &'static str) -> Arc<Making> {
        let find = || {
            let mut making = Making::default();
            self.holding(function).for_each(|code| code.add_to(&mut making, function));
            Arc::new(making)
        };
        let mut known = self.makings.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(function).or_insert_with(find).clone()
    }
}
