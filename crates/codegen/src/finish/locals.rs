//! Tells the debugger which registers hold each variable, and at which instructions.

use std::ops::Range;

use rustc_hash::FxHashMap;
use turmeric_bytecode::{Local, Pc};

use super::registers::Registers;
use crate::program::Program;
use crate::ssa::{Graph, Value};

#[derive(Default)]
pub struct Locals<'g> {
    entries: Vec<(u32, Local)>,
    /// For each watch seen in the current block, its latest entry and the values there.
    latest: FxHashMap<u32, (usize, &'g [Value])>,
}

impl<'g> Locals<'g> {
    /// In the order of their declarations, so that a variable comes after one that it shadows.
    pub fn finish(mut self) -> Vec<Local> {
        self.entries.sort_by_key(|&(watch, _)| watch);
        self.entries.into_iter().map(|(_, local)| local).collect()
    }

    pub fn start_block(&mut self) {
        if !self.latest.is_empty() {
            self.latest = FxHashMap::default();
        }
    }

    /// Records that some instructions see a watch and those outside it in these values.
    pub fn observe(
        &mut self,
        program: &mut Program,
        (graph, registers): (&Graph, &Registers),
        (innermost, mut values): (u32, &'g [Value]),
        scope: Range<Pc>,
    ) {
        let mut seen = vec![];
        let mut next = Some(innermost);
        while let Some(id) = next.filter(|_| !values.is_empty()) {
            let (held, rest) = values.split_at(graph.watches[id as usize].width);
            seen.push((id, held));
            (next, values) = (graph.watches[id as usize].outer, rest);
        }
        for (id, held) in seen.into_iter().rev() {
            if let Some(&(entry, _)) = self.latest.get(&id).filter(|(_, before)| *before == held) {
                self.entries[entry].1.scope.end = scope.end;
                continue;
            }
            let watch = &graph.watches[id as usize];
            if watch.name == turmeric_ir::Local::HELD
                || watch.name.starts_with(turmeric_ir::Local::CALLED)
            {
                continue;
            }
            self.latest.insert(id, (self.entries.len(), held));
            self.entries.push((
                id,
                Local {
                    name: program.tables.text(watch.name),
                    type_number: watch.ty.number(),
                    type_name: program.defs.types().display(watch.ty).into(),
                    registers: held.iter().map(|&value| registers.of(value)).collect(),
                    in_cell: watch.in_cell,
                    scope: scope.clone(),
                },
            ));
        }
    }
}
