//! The tables of the unit being made. Equal entries share an index.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use turmeric_bytecode::{
    Constant, ConstantId, Extern, ExternId, Function, Global, GlobalIndex, Handler, HandlerId,
    HostCall, HostId, Kind, Native, NativeId, Position, PositionId, Revision, Signature, Unit,
};
use turmeric_ir::GlobalId;
use turmeric_syntax::Name;

type Table<Entry> = indexmap::IndexSet<Entry, FxBuildHasher>;

fn intern<Entry: Hash + Eq>(table: &mut Table<Entry>, entry: Entry) -> u32 {
    table.insert_full(entry).0 as u32
}

/// A [`Position`] that is quick to hash.
#[derive(PartialEq, Eq, Hash)]
pub struct PositionKey {
    pub file: Name,
    pub line: u32,
    pub revision: Option<Revision>,
    pub function: Name,
    pub library: bool,
    pub inlined_at: Option<PositionId>,
}

#[derive(Default)]
pub struct Tables {
    constants: Table<Constant>,
    natives: Table<Native>,
    host_calls: Table<HostCall>,
    externs: Table<Extern>,
    globals: indexmap::IndexMap<GlobalId, Vec<Kind>, FxBuildHasher>,
    handlers: Table<Handler>,
    positions: Table<PositionKey>,
    texts: FxHashMap<Name, Arc<str>>,
}

impl Tables {
    pub fn text(&mut self, name: Name) -> Arc<str> {
        self.texts.entry(name).or_insert_with(|| name.as_str().into()).clone()
    }

    pub fn constant(&mut self, constant: Constant) -> ConstantId {
        ConstantId(intern(&mut self.constants, constant))
    }

    pub fn native(&mut self, name: Name, signature: Signature) -> NativeId {
        let name = self.text(name);
        NativeId(intern(&mut self.natives, Native { name, signature }))
    }

    pub fn host_call(&mut self, operation: u32, signature: Signature) -> HostId {
        HostId(intern(&mut self.host_calls, HostCall { operation, signature }))
    }

    pub fn shared_function(&mut self, number: u32, signature: Signature) -> ExternId {
        ExternId(intern(&mut self.externs, Extern { number, signature }))
    }

    pub fn global(&mut self, global: GlobalId, kinds: &[Kind]) -> GlobalIndex {
        let entry = self.globals.entry(global);
        let index = GlobalIndex(entry.index() as u32);
        entry.or_insert_with(|| kinds.to_vec());
        index
    }

    pub fn handler(&mut self, handler: Handler) -> HandlerId {
        HandlerId(intern(&mut self.handlers, handler))
    }

    pub fn position(&mut self, position: PositionKey) -> PositionId {
        PositionId(intern(&mut self.positions, position))
    }

    pub fn into_unit(mut self, functions: Vec<Function>) -> Unit {
        let positions = std::mem::take(&mut self.positions).into_iter();
        let spell =
            |PositionKey { file, line, revision, function, library, inlined_at }| Position {
                file: self.text(file),
                line,
                revision,
                function: self.text(function),
                library,
                inlined_at,
            };
        let global = |(GlobalId(number), kinds)| Global { number, kinds };
        Unit {
            functions,
            positions: positions.map(spell).collect(),
            constants: self.constants.into_iter().collect(),
            natives: self.natives.into_iter().collect(),
            host_calls: self.host_calls.into_iter().collect(),
            externs: self.externs.into_iter().collect(),
            globals: self.globals.into_iter().map(global).collect(),
            handlers: self.handlers.into_iter().collect(),
        }
    }
}
