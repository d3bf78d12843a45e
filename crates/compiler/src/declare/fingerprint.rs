//! Identifies a definition by what it is made of, so that a reload can tell what has changed.
//!
//! A type is its text, and code is its typed tree, each with all that it names. Definitions that
//! name each other share one fingerprint; Tarjan's method finds those groups, so that each is read
//! once.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::type_syntax::type_name;
use crate::checker::Checker;
use crate::world::{DefId, DefKind, ModuleId, Namespace};

/// The definitions whose group is not complete yet, each with the hash of its own part.
#[derive(Default)]
struct Search {
    open: Vec<(DefId, u64)>,
    depths: FxHashMap<DefId, usize>,
}

impl Checker<'_> {
    pub(super) fn fingerprint(&mut self, def: DefId) -> u64 {
        self.visit(def, &mut Search::default());
        self.known_fingerprint(def).unwrap_or_default()
    }

    /// Each reader keeps its own, since it rests on all that went into one.
    fn known_fingerprint(&self, def: DefId) -> Option<u64> {
        self.world[self.world.reader()].reading.fingerprints.get(&def).copied()
    }

    /// The least depth of an open definition that this one reaches.
    fn visit(&mut self, def: DefId, search: &mut Search) -> usize {
        let module = self.world[def].module;
        if module == ModuleId::LIBRARY || self.known_fingerprint(def).is_some() {
            return usize::MAX;
        }
        if let Some(&depth) = search.depths.get(&def) {
            return depth;
        }
        let (depth, mut least) = (search.open.len(), usize::MAX);
        search.open.push((def, 0));
        search.depths.insert(def, depth);
        let mut hasher = FxHasher::default();
        let (kind, span) = (self.world[def].kind, self.world[def].span);
        let named = match kind {
            DefKind::Data | DefKind::Alias | DefKind::Enum | DefKind::Associated(_) => {
                (self.world[module].identity.as_str(), self.world[def].form.to_string())
                    .hash(&mut hasher);
                self.has_own_drop(def).hash(&mut hasher);
                self.types_named_by(def)
            }
            _ if self.step(span).is_ok() => self.hash_code(def, &mut hasher),
            _ => vec![],
        };
        let mut parts = vec![];
        for named in named {
            least = least.min(self.visit(named, search));
            parts.push(self.known_fingerprint(named));
        }
        parts.sort_unstable();
        parts.hash(&mut hasher);
        search.open[depth].1 = hasher.finish();
        if least < depth {
            return least;
        }
        let mut group = search.open.split_off(depth);
        // The search may have entered the group at any member.
        group.sort_by_key(|(_, part)| *part);
        let whole = FxBuildHasher.hash_one(Vec::from_iter(group.iter().map(|(_, part)| part)));
        let reader = self.world.reader();
        self.world[reader].reading.fingerprints.extend(group.iter().map(|it| (it.0, whole)));
        usize::MAX
    }

    fn types_named_by(&mut self, def: DefId) -> Vec<DefId> {
        let form = self.world[def].form.clone();
        self.as_seen_from(self.world[def].module, |ck| {
            let (mut forms, mut named) = (vec![&form], vec![]);
            while let Some(form) = forms.pop() {
                named.extend(type_name(form).and_then(|name| ck.lookup_own(Namespace::Type, name)));
                forms.extend(form.children());
            }
            named
        })
    }
}
