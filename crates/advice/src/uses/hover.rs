//! Tells an editor the classes of nodes, and the members that are found at run time.

use turmeric_compiler::{CURSOR, Symbol, SymbolKind};
use turmeric_godot_types::engine_symbol;
use turmeric_syntax::Name;

use super::Uses;
use super::steps::{Id, Kind};
use super::values::Value;
use crate::classes::{Sought, symbol_of};

/// How many classes are shown for a node that differs from scene to scene.
const MAX_CLASSES: usize = 8;

impl Uses<'_, '_, '_, '_> {
    /// What a step gives in the scenes that know, one value for each class.
    fn alternatives(&mut self, id: Id) -> Vec<(String, Value)> {
        let mut found: Vec<(String, Value)> = vec![];
        for value in self.outcomes(id).into_iter().filter_map(|(_, outcome)| outcome.ok()) {
            let title = self.title(&value);
            if title != "Variant"
                && found.len() < MAX_CLASSES
                && found.iter().all(|(known, _)| *known != title)
            {
                found.push((title, value));
            }
        }
        found
    }

    pub(super) fn describe(&mut self, id: Id) {
        let step = &self.steps.list[id];
        let Kind::Access(access) = &step.kind else { return };
        let written = self.source.text_at(step.span);
        if access.name == "get_node" && written.starts_with(['$', '%']) {
            let found = self.alternatives(id);
            let Some((_, first)) = found.first() else { return };
            let detail = Vec::from_iter(found.iter().map(|(title, _)| &**title)).join(" or ");
            let help_class = self.subject(first).map(|subject| subject.native);
            let symbol =
                Symbol { help_class, ..Symbol::new(written.into(), SymbolKind::Type, detail) };
            return self.classes.ck.note_symbol(step.span, |_| symbol);
        }
        let (None, Some(receiver)) = (access.class, access.receiver) else { return };
        let owners = self.alternatives(receiver);
        let Some((_, first)) = owners.first() else { return };
        if access.written.ends_with(CURSOR) {
            // Only what every scene has is safe to write.
            let mut members = self.symbols(first);
            for (_, other) in &owners[1..] {
                let names = rustc_hash::FxHashSet::from_iter(
                    self.symbols(other).into_iter().map(|it| it.name),
                );
                members.retain(|member| names.contains(&member.name));
            }
            return self.classes.ck.note_members(access.written, step.span, |_| members);
        }
        let span = self.source.name_in(step.span, &access.written);
        let Ok(Some(member)) = self.member_of(first, access.written, Sought::Any, span) else {
            return;
        };
        let symbol = match (self.subject(first), first) {
            (Some(subject), _) => Some(self.classes.symbol(&subject, &member)),
            (_, Value::Plain(ty)) => engine_symbol(self.classes.api.builtin(*ty), &member.name),
            _ => None,
        };
        let name: Name = access.written;
        let symbol = Symbol { name, ..symbol.unwrap_or_else(|| symbol_of(&member)) };
        self.classes.ck.note_symbol(span, |_| symbol);
    }
}
