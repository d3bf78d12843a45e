//! Turns a function's instructions into operations.

use std::sync::atomic::Ordering;

use turmeric_bytecode::{Function, Instruction, Operand, Pc};

use super::{Op, quick};
use crate::code::Code;

pub(crate) struct Body {
    ops: Box<[Op]>,
    /// The instruction that each operation came from.
    origins: Box<[Pc]>,
    /// Each instruction's own operation, or the next if it needs none.
    places: Box<[u32]>,
    /// The targets of each `Switch`, which its operation points to.
    _tables: Vec<Box<[*const Op]>>,
}

// SAFETY: a body never changes, and points only into itself and its program.
unsafe impl Send for Body {}
// SAFETY: as above.
unsafe impl Sync for Body {}

/// What choosing an operation needs to know.
pub(super) struct Lowering<'a> {
    pub(super) code: &'a Code,
    pub(super) function: &'a Function,
    /// The address that the operations will have.
    base: *const Op,
    places: &'a [u32],
    /// Where a look for native code comes before the instruction's own operation.
    is_entry: &'a [bool],
    tables: Vec<Box<[*const Op]>>,
}

impl Lowering<'_> {
    /// Where a jump to an instruction lands.
    pub(super) fn target(&self, mut pc: Pc) -> *const Op {
        // A few hops take in the chains that compilers make, and cannot go round a loop for ever.
        for _ in 0..4 {
            match self.plain(pc) {
                Some(Instruction::Jump { target }) => pc = *target,
                _ => break,
            }
        }
        let place = self.places[pc as usize] - u32::from(self.is_entry[pc as usize]);
        self.base.wrapping_add(place as usize)
    }

    /// An instruction that may be merged into one that leads to it.
    pub(super) fn plain(&self, pc: Pc) -> Option<&Instruction> {
        self.function.code.get(pc as usize).filter(|_| !self.is_entry[pc as usize])
    }

    pub(super) fn table(&mut self, targets: impl Iterator<Item = Pc>) -> *const *const Op {
        let table: Box<[_]> = targets.map(|target| self.target(target)).collect();
        self.tables.push(table);
        self.tables[self.tables.len() - 1].as_ptr()
    }
}

/// Whether an instruction needs no operation.
fn is_idle(code: &[Instruction], pc: usize, is_target: &[bool]) -> bool {
    use Instruction::*;
    match (pc.checked_sub(1).map(|before| &code[before]), &code[pc]) {
        // A paused generator is undone by the map of the operation after its `Yield`.
        (Some(Yield { .. }), _) => false,
        (_, Defer { .. } | Undefer { .. }) => true,
        (Some(Constant { dst, .. } | Move { src: Operand::Bits(_), dst }), Retain { reg }) => {
            dst == reg && !is_target[pc]
        }
        _ => false,
    }
}

impl Body {
    /// A frame has room after its registers for the results of native code.
    pub(crate) fn frame_slots(function: &Function) -> usize {
        function.registers.len() + function.signature.results.len()
    }

    #[inline]
    pub(super) fn of(code: &Code) -> &Self {
        code.body.get().unwrap_or_else(|| Self::publish(code))
    }

    #[cold]
    fn publish(code: &Code) -> &Self {
        code.body.get_or_init(|| Self::lower(code))
    }

    pub(super) fn op_at(&self, pc: Pc) -> *const Op {
        &self.ops[self.places[pc as usize] as usize]
    }

    #[inline]
    pub(super) fn origin(&self, op: *const Op) -> Pc {
        self.origins[(op.addr() - self.ops.as_ptr().addr()) / size_of::<Op>()]
    }

    /// Has calls start at the first operation.
    pub(super) fn install(&self, code: &Code) {
        code.start.store(self.ops.as_ptr().cast_mut(), Ordering::Release);
    }

    fn lower(code: &Code) -> Self {
        let function = code.bytecode();
        let count = function.code.len();
        let (mut is_entry, mut is_target) = (vec![false; count], vec![false; count]);
        if code.linked().backend.is_some() {
            code.entry_points().for_each(|pc| is_entry[pc as usize] = true);
        }
        function
            .code
            .iter()
            .flat_map(Instruction::targets)
            .for_each(|pc| is_target[pc as usize] = true);

        let (mut origins, mut places) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (pc, &is_entry) in is_entry.iter().enumerate() {
            origins.extend(is_entry.then_some(pc as Pc));
            places.push(origins.len() as u32);
            origins.extend((!is_idle(&function.code, pc, &is_target)).then_some(pc as Pc));
        }

        let mut ops = vec![quick::NOTHING; origins.len()].into_boxed_slice();
        let (base, tables) = (ops.as_ptr(), Vec::new());
        let mut lowering =
            Lowering { code, function, base, places: &places, is_entry: &is_entry, tables };
        for (index, &pc) in origins.iter().enumerate() {
            let is_own = places[pc as usize] as usize == index;
            ops[index] =
                if is_own { quick::choose(&mut lowering, pc) } else { quick::entry(code, pc) };
        }
        Self { ops, origins: origins.into(), _tables: lowering.tables, places: places.into() }
    }
}
