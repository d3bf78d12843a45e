//! Gives fields and methods their slots. A slot is never given out twice along one line of
//! inheritance, so code from before a reload stays sound on an instance that has taken the new code.

use rustc_hash::FxHashMap;
use turmeric_bytecode::Kind;
use turmeric_engine_api::ScriptId;
use turmeric_ir::Ty;
use turmeric_syntax::Name;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Fields,
    Methods,
}

#[derive(Default)]
struct Layout {
    identity: Name,
    base: Option<ScriptId>,
    slots: FxHashMap<(Table, Name, Ty), u32>,
    /// The kind of each field slot that any version of this class has declared.
    kinds: Vec<(u32, Kind)>,
    /// For each table, one past the last slot of this class.
    end: [u32; 2],
    /// For each table, one past the last slot of this class and all its subclasses.
    reach: [u32; 2],
}

#[derive(Default)]
pub struct Slots {
    layouts: Vec<Layout>,
    ids: FxHashMap<(Name, Name, Option<ScriptId>), ScriptId>,
}

impl Slots {
    /// The id of a module's class. It is the same for every version that has the same bases.
    pub fn class(&mut self, identity: Name, native: Name, base: Option<ScriptId>) -> ScriptId {
        *self.ids.entry((identity, native, base)).or_insert_with(|| {
            self.layouts.push(Layout { identity, base, ..Layout::default() });
            ScriptId(self.layouts.len() as u32 - 1)
        })
    }

    /// The identity of the module that a class came from.
    pub fn identity(&self, class: ScriptId) -> Option<Name> {
        self.layouts.get(class.0 as usize).map(|layout| layout.identity)
    }

    /// Whether `class` is `ancestor` or a subclass of it.
    pub fn inherits(&self, class: ScriptId, ancestor: ScriptId) -> bool {
        self.lineage(class).any(|(id, _)| id == ancestor)
    }

    pub fn field(&mut self, class: ScriptId, name: Name, ty: Ty, kinds: &[Kind]) -> u32 {
        if let Some(&slot) = self.layouts[class.0 as usize].slots.get(&(Table::Fields, name, ty)) {
            return slot;
        }
        // A field of no registers still takes a slot, by which a reload knows it.
        let slot = self.append(class, (Table::Fields, name, ty), kinds.len().max(1) as u32);
        self.layouts[class.0 as usize].kinds.extend((slot..).zip(kinds.iter().copied()));
        slot
    }

    /// The first of the two slots of a method that `class` is the first to declare.
    pub fn method(&mut self, class: ScriptId, name: Name, signature: Ty) -> u32 {
        let key = (Table::Methods, name, signature);
        let known = self.layouts[class.0 as usize].slots.get(&key).copied();
        known.unwrap_or_else(|| self.append(class, key, 2))
    }

    pub fn field_kinds(&self, class: ScriptId) -> Vec<Kind> {
        let mut kinds = vec![Kind::Int; self.end(class, Table::Fields) as usize];
        for &(slot, kind) in self.lineage(class).flat_map(|(_, layout)| &layout.kinds) {
            kinds[slot as usize] = kind;
        }
        kinds
    }

    pub fn method_count(&self, class: ScriptId) -> usize {
        self.end(class, Table::Methods) as usize
    }

    fn append(&mut self, class: ScriptId, key: (Table, Name, Ty), count: u32) -> u32 {
        let table = key.0 as usize;
        let slot = self.end(class, key.0).max(self.layouts[class.0 as usize].reach[table]);
        let layout = &mut self.layouts[class.0 as usize];
        layout.slots.insert(key, slot);
        layout.end[table] = slot + count;
        let mut next = Some(class);
        while let Some(id) = next {
            let layout = &mut self.layouts[id.0 as usize];
            layout.reach[table] = layout.reach[table].max(slot + count);
            next = layout.base;
        }
        slot
    }

    fn end(&self, class: ScriptId, table: Table) -> u32 {
        self.lineage(class).map(|(_, layout)| layout.end[table as usize]).max().unwrap_or(0)
    }

    fn lineage(&self, class: ScriptId) -> impl Iterator<Item = (ScriptId, &Layout)> {
        let entry = |id: ScriptId| (id, &self.layouts[id.0 as usize]);
        std::iter::successors(Some(entry(class)), move |(_, layout)| layout.base.map(entry))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn class(slots: &mut Slots, name: &str, base: Option<ScriptId>) -> ScriptId {
        slots.class(name.into(), "Node".into(), base)
    }

    #[test]
    fn a_field_added_to_a_base_goes_past_those_of_its_subclasses() {
        let mut slots = Slots::default();
        let base = class(&mut slots, "base", None);
        let [subclass, sibling] =
            ["subclass", "sibling"].map(|name| class(&mut slots, name, Some(base)));
        assert_eq!(slots.field(base, "a".into(), Ty::INT, &[Kind::Int]), 0);
        assert_eq!(slots.field(subclass, "b".into(), Ty::STR, &[Kind::Ref]), 1);
        assert_eq!(slots.field(sibling, "c".into(), Ty::FLOAT, &[Kind::F64]), 1);
        assert_eq!(slots.field(base, "d".into(), Ty::STR, &[Kind::Ref]), 2);
        assert_eq!(slots.field(base, "a".into(), Ty::INT, &[Kind::Int]), 0);
        assert_eq!(slots.field_kinds(base), [Kind::Int, Kind::Int, Kind::Ref]);
        assert_eq!(slots.field_kinds(subclass), [Kind::Int, Kind::Ref, Kind::Ref]);
    }

    #[test]
    fn a_class_keeps_its_id_until_its_base_changes() {
        let mut slots = Slots::default();
        let [first, second] = ["first", "second"].map(|name| class(&mut slots, name, None));
        let subclass = class(&mut slots, "subclass", Some(first));
        assert_eq!(class(&mut slots, "subclass", Some(first)), subclass);
        assert_ne!(class(&mut slots, "subclass", Some(second)), subclass);
    }
}
