//! The files that a script needs, learnt by reading alone. The editor asks this of every script
//! that it scans, and checking them all would cost as much as loading the game.
//!
//! Any word that is a global class's name counts as a use of the class, so a local name that hides
//! one lists a file too many. No file is missed without notice: where a macro could put a name or a
//! path together, the result says that it is incomplete.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use turmeric_compiler::declare::paths;
use turmeric_engine_api::Project;
use turmeric_syntax::{Diagnostic, FileId, Form, Name};

/// What one text says of other files.
#[derive(Default)]
pub struct Mentions {
    /// Each symbol, up to its first `/` or `.`.
    words: FxHashSet<&'static str>,
    /// The full paths that it preloads or extends.
    paths: Vec<String>,
    /// The full paths at which its imports and top-level loads may be. Macros come only from these.
    sources: Vec<String>,
    /// It, or a file that uses its macros, may name a file that no reading shows.
    may_hide_files: bool,
}

/// The files that a script needs itself or through its imports.
pub struct NeededFiles {
    pub paths: BTreeSet<String>,
    /// If not, only checking the script finds the rest.
    pub is_complete: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    TopLevel,
    /// Here `load` is the engine's function, whose file is no dependency.
    Code,
    Macro,
}

impl Mentions {
    pub fn read(path: &str, text: &str) -> Self {
        let parsed = turmeric_syntax::read(FileId::default(), text, path);
        let may_hide_files = parsed.diagnostics.iter().any(Diagnostic::is_error);
        let mut mentions = Self { may_hide_files, ..Self::default() };
        let folder = paths::folder(path);
        let mut pending = Vec::from_iter(parsed.forms.iter().map(|form| (form, Within::TopLevel)));
        while let Some((form, within)) = pending.pop() {
            if let Some(symbol) = form.as_symbol() {
                mentions.note_symbol(symbol);
            }
            let (parts, within) = mentions.note_form(folder, form, within);
            pending.extend(parts.iter().map(|part| (part, within)));
        }
        mentions
    }

    fn note_symbol(&mut self, symbol: Name) {
        let symbol = symbol.as_str();
        // A form that names a file gets here only if `note_form` could not read it.
        self.may_hide_files |= matches!(
            symbol,
            "preload" | "godot-preload" | "load" | "import" | "export-from" | "defmacro*"
        );
        self.words.extend(symbol.split(['/', '.']).next());
    }

    /// Gives the parts that are still to be read, and where they stand.
    fn note_form<'f>(
        &mut self,
        folder: &str,
        form: &'f Form,
        within: Within,
    ) -> (&'f [Form], Within) {
        // In a macro, a relative path may start from the folder of whoever uses it.
        let full_path = |form: &Form| {
            let written = form.as_str().filter(|it| within != Within::Macro || it.contains("://"));
            Some(paths::join(folder, written?))
        };
        for pair in form.children().windows(2).filter(|pair| pair[0].is_keyword("extends")) {
            self.paths.extend(full_path(&pair[1]));
            self.may_hide_files |= within == Within::Macro && full_path(&pair[1]).is_none();
        }
        let Some((head, args)) = form.as_call() else { return (form.children(), within) };
        let (text, name) =
            (args.first().and_then(Form::as_str), args.first().and_then(Form::as_symbol));
        match (head.as_str(), within) {
            ("preload" | "godot-preload", _)
                if let Some(path) = args.first().and_then(full_path) =>
            {
                self.paths.push(path);
            }
            ("load", Within::Code) => {}
            ("load", Within::TopLevel) if let Some(path) = text.filter(|it| is_script(it)) => {
                self.sources.extend([paths::join(folder, path), paths::join("", path)]);
            }
            // Which folder a module's name starts from depends on who imported the importer.
            ("import" | "export-from", Within::TopLevel) if let Some(name) = name => {
                let roots = folder.match_indices('/').map(|(at, _)| &folder[..=at]);
                let roots = roots.filter(|root| !root.ends_with(":/"));
                self.sources.extend(roots.map(|root| paths::join(root, &format!("{name}.tur"))));
            }
            ("defmacro", _) => return (args, Within::Macro),
            ("defn" | "fn" | "def" | "define" | "defgodot-script", Within::TopLevel) => {
                return (args, Within::Code);
            }
            _ => return (form.children(), within),
        }
        (args, within)
    }

    /// `mentions_at` reads another source file, if it is there.
    pub fn needed_files(
        &self,
        own_path: &str,
        project: &dyn Project,
        mentions_at: impl Fn(&str) -> Option<Arc<Self>>,
    ) -> NeededFiles {
        let script_named = |word: &&str| {
            let autoload = || project.autoload(word)?.script;
            project.class(word).and_then(|class| class.script).or_else(autoload)
        };
        let scripts = self.words.iter().filter_map(script_named);
        let mut needed = NeededFiles {
            paths: scripts.chain(self.paths.iter().cloned()).collect(),
            is_complete: !self.may_hide_files,
        };
        let (mut pending, mut seen) = (self.sources.clone(), FxHashSet::default());
        while let Some(path) = pending.pop() {
            if let Some(source) = seen.insert(path.clone()).then(|| mentions_at(&path)).flatten() {
                needed.is_complete &= !source.may_hide_files;
                needed.paths.insert(path);
                pending.extend(source.sources.iter().cloned());
            }
        }
        needed.paths.remove(own_path);
        needed
    }
}

fn is_script(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".tur")
}
