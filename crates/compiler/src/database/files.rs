//! The texts behind modules: reading each once in a compilation, and keeping an old one while
//! another module's trees still point into it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_bytecode::{Move, Revision};
use turmeric_syntax::{FileId, Name};

use crate::checker::Checker;
use crate::world::{DefId, DefKind, ModuleId, World};

#[derive(Default)]
pub(super) struct Files {
    /// The modules that have read each path, or have tried to.
    users: FxHashMap<Name, FxHashSet<ModuleId>>,
    /// How many holds there are on each file, besides one.
    holds: FxHashMap<FileId, u32>,
    revisions: FxHashMap<FileId, Revision>,
}

/// Where a module's definitions stood in a text that other modules may have copied code from.
pub(super) struct FormerText {
    path: Name,
    revision: Revision,
    lines: Vec<(DefId, u32, u32)>,
}

impl World {
    /// The modules that read, or failed to read, a file.
    pub fn readers(&self, path: Name) -> Vec<ModuleId> {
        let mut users = Vec::from_iter(self.database.files.users.get(&path).into_iter().flatten());
        users.sort_unstable();
        users.into_iter().copied().collect()
    }

    pub(crate) fn note_use_of_path(&mut self, module: ModuleId, path: Name) {
        if module != ModuleId::LIBRARY {
            self.database.files.users.entry(path).or_default().insert(module);
        }
    }

    pub(super) fn borrow_files(&mut self, reader: ModuleId, module: ModuleId) {
        for index in 0..self.peek_module(module).files.len() {
            let file = self.peek_module(module).files[index];
            if self[reader].trace.borrowed_files.insert(file) {
                *self.database.files.holds.entry(file).or_default() += 1;
            }
        }
    }

    /// Lets go of the files of a reading that is ending.
    pub(super) fn release_files(&mut self, id: ModuleId) {
        let module = &mut self[id];
        let (own, missing) =
            (std::mem::take(&mut module.files), std::mem::take(&mut module.missing));
        let borrowed = std::mem::take(&mut module.trace.borrowed_files);
        let files = &mut self.database.files;
        for path in own.iter().map(|&file| self.files.get(file).path).chain(missing) {
            if files.users.get_mut(&path).is_some_and(|it| it.remove(&id) && it.is_empty()) {
                files.users.remove(&path);
            }
        }
        for file in own.into_iter().chain(borrowed) {
            match files.holds.get_mut(&file) {
                Some(holds @ 1..) => *holds -= 1,
                _ => {
                    files.holds.remove(&file);
                    files.revisions.remove(&file);
                    self.files.release(file);
                }
            }
        }
    }

    /// What lets code that is copied from a file follow its lines through later edits.
    pub(crate) fn revision(&mut self, file: FileId) -> Revision {
        self.database.files.revisions.entry(file).or_default().clone()
    }

    /// The texts of a module that is about to be reset.
    pub(super) fn former_texts(&mut self, module: ModuleId) -> Vec<FormerText> {
        let files = self.peek_module(module).files.clone();
        let former = |file| {
            let (revision, text) = (self.revision(file), self.files.get(file));
            let defs = self.peek_module(module).defs.iter().map(|&id| (id, self.peek(id)));
            let written = defs.filter(|(_, def)| {
                def.kind != DefKind::Made && def.parent.is_none() && def.form.span.file == file
            });
            let lines = written.map(|(id, def)| {
                (id, text.line(def.form.span.start), text.line(def.form.span.end))
            });
            FormerText { path: text.path, revision, lines: lines.collect() }
        };
        files.into_iter().map(former).collect()
    }

    /// Says where the lines of a former text are, now that its module has been read again.
    pub(super) fn follow_text(&mut self, module: ModuleId, former: FormerText) {
        let mut files = self.peek_module(module).files.iter().copied();
        let Some(file) = files.find(|&file| self.files.get(file).path == former.path) else {
            return;
        };
        let moved = |&(id, first, last): &(DefId, u32, u32)| {
            let def =
                Some(self.peek(id)).filter(|it| !it.is_vacant && it.form.span.file == file)?;
            let to = self.files.get(file).line(def.form.span.start);
            (to != first).then_some(Move { lines: first..=last, to })
        };
        let moves = Vec::from_iter(former.lines.iter().filter_map(moved));
        if moves.is_empty() {
            self.database.files.revisions.insert(file, former.revision);
        } else {
            former.revision.lead_to(&self.revision(file), moves);
        }
    }
}

impl Checker<'_> {
    /// The text of a file, or why it cannot be had. It is the same throughout a compilation.
    pub fn text_at(&mut self, path: Name) -> Result<Arc<str>, String> {
        let read = || self.caller.read(&path).map(Arc::from);
        self.findings.texts.entry(path).or_insert_with(read).clone()
    }

    /// Has a text stand for a file in this compilation.
    pub(super) fn assume_text(&mut self, path: Name, text: &str) {
        self.findings.texts.insert(path, Ok(text.into()));
    }

    /// Whether a module's files differ from those that it was read from.
    pub(super) fn has_changed(&mut self, id: ModuleId) -> bool {
        let module = self.world.peek_module(id);
        let skipped = usize::from(!module.record.is_published);
        let (files, missing) = (module.files.clone(), module.missing.clone());
        let differs = files.into_iter().skip(skipped).any(|file| {
            let file = self.world.files.get(file).clone();
            !self.text_at(file.path).is_ok_and(|text| text == file.text)
        });
        differs || missing.into_iter().any(|path| self.text_at(path).is_ok())
    }
}
