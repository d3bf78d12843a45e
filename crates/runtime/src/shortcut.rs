//! The usual case of a native or a host operation, written once for both back ends.
//!
//! A [`Shortcut`] is a few loads, tests and sums, stated as calls of a [`Machine`]. On [`Direct`]
//! those compile to a Rust function, which the interpreter calls. The JIT gives a machine that emits
//! them in the caller's own code. Where a test fails, the whole operation runs instead.
#![allow(unsafe_code)]

use turmeric_bytecode::{BinaryOp, Comparison, Kind, UnaryOp};

use crate::Slot;
use crate::interpreter::arithmetic;

/// The size of a value in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    U8,
    U32,
    U64,
}

impl Width {
    pub const POINTER: Self = if size_of::<usize>() == 8 { Self::U64 } else { Self::U32 };
}

pub trait Machine {
    /// The bits of a register.
    type Word: Copy;

    fn argument(&mut self, index: usize) -> Self::Word;

    fn constant(&mut self, bits: u64) -> Self::Word;

    /// Reads memory, and extends it with zeros. The address is aligned to the width, or to a pointer's.
    fn load(&mut self, width: Width, base: Self::Word, offset: isize) -> Self::Word;

    fn store(&mut self, width: Width, base: Self::Word, offset: isize, value: Self::Word);

    /// One of the operators on numbers.
    fn unary(&mut self, op: UnaryOp, from: Kind, to: Kind, value: Self::Word) -> Self::Word;

    /// An integer divisor must have been required to be positive.
    fn binary(&mut self, op: BinaryOp, kind: Kind, a: Self::Word, b: Self::Word) -> Self::Word;

    /// Gives 1 or 0, of numbers.
    fn compare(&mut self, test: Comparison, kind: Kind, a: Self::Word, b: Self::Word)
    -> Self::Word;

    /// Gives up on this way unless the word is other than zero.
    #[must_use]
    fn require(&mut self, holds: Self::Word) -> Option<()>;

    fn give(&mut self, index: usize, result: Self::Word);

    /// An integer operator with a constant on the right.
    #[inline(always)]
    fn with(&mut self, op: BinaryOp, a: Self::Word, b: u64) -> Self::Word {
        let b = self.constant(b);
        self.binary(op, Kind::Int, a, b)
    }

    #[inline(always)]
    #[must_use]
    fn require_that(&mut self, a: Self::Word, test: Comparison, b: Self::Word) -> Option<()> {
        let holds = self.compare(test, Kind::Int, a, b);
        self.require(holds)
    }

    #[inline(always)]
    #[must_use]
    fn require_equal(&mut self, a: Self::Word, b: u64) -> Option<()> {
        let b = self.constant(b);
        self.require_that(a, Comparison::Eq, b)
    }

    #[inline(always)]
    fn give_constant(&mut self, index: usize, bits: u64) {
        let result = self.constant(bits);
        self.give(index, result);
    }
}

/// # Safety
/// For arguments of the operation's types, each way touches only memory that it may, stores and
/// gives nothing before its last requirement, and then gives every result as the operation would.
pub unsafe trait Shortcut: Send + Sync + 'static {
    /// How many ways there are, to be tried in order.
    const WAYS: usize = 1;

    /// `None` where a requirement fails, or where these types have no such way.
    fn take<M: Machine + ?Sized>(&self, way: usize, machine: &mut M) -> Option<()>;
}

/// The machine of a back end that generates code. A word is its number for a value.
pub trait Emitter: Machine<Word = u32> {
    /// The address of memory on the stack that lasts for this operation, aligned to 16 bytes.
    fn room(&mut self, bytes: usize) -> u32;

    /// Stores up to four values of 32 bits side by side, as one piece of 16 bytes.
    fn store_together(&mut self, base: u32, offset: isize, values: &[u32]);

    /// Calls a C function that takes pointers and 32-bit counts, gives nothing and does not unwind.
    fn call(&mut self, function: u32, arguments: &[u32]);
}

/// A [`Shortcut`] as such a back end holds it, or something like one that only that can take.
pub trait Inline: Send + Sync {
    fn ways(&self) -> usize;

    fn emit(&self, way: usize, emitter: &mut dyn Emitter) -> Option<()>;
}

impl<S: Shortcut> Inline for S {
    fn ways(&self) -> usize {
        S::WAYS
    }

    fn emit(&self, way: usize, emitter: &mut dyn Emitter) -> Option<()> {
        self.take(way, emitter)
    }
}

/// Does a shortcut now. False if no way applies, and then nothing has changed.
///
/// # Safety
/// The pointers are the arguments of the shortcut's operation, and room for its results.
#[inline(always)]
pub unsafe fn take<S: Shortcut>(shortcut: &S, arguments: *const Slot, results: *mut Slot) -> bool {
    const { assert!(S::WAYS <= 4) };
    let mut machine = Direct { arguments, results };
    // Spelt out, so that each way's number is a constant in it.
    shortcut.take(0, &mut machine).is_some()
        || S::WAYS > 1 && shortcut.take(1, &mut machine).is_some()
        || S::WAYS > 2 && shortcut.take(2, &mut machine).is_some()
        || S::WAYS > 3 && shortcut.take(3, &mut machine).is_some()
}

/// The machine that does each step at once. Only [`take`] makes one, for a [`Shortcut`], whose
/// promise each `unsafe` block below relies on.
struct Direct {
    arguments: *const Slot,
    results: *mut Slot,
}

impl Machine for Direct {
    type Word = Slot;

    #[inline(always)]
    fn argument(&mut self, index: usize) -> Slot {
        // SAFETY: see above.
        unsafe { self.arguments.add(index).read() }
    }

    #[inline(always)]
    fn constant(&mut self, bits: u64) -> Slot {
        Slot(bits)
    }

    #[inline(always)]
    fn load(&mut self, width: Width, base: Slot, offset: isize) -> Slot {
        let address = base.pointer::<u8>().wrapping_offset(offset);
        // SAFETY: see above.
        Slot(unsafe {
            match width {
                Width::U8 => address.read().into(),
                Width::U32 => address.cast::<u32>().read().into(),
                Width::U64 => address.cast::<u64>().read_unaligned(),
            }
        })
    }

    #[inline(always)]
    fn store(&mut self, width: Width, base: Slot, offset: isize, value: Slot) {
        let address = base.pointer::<u8>().wrapping_offset(offset);
        // SAFETY: see above.
        unsafe {
            match width {
                Width::U8 => address.write(value.0 as u8),
                Width::U32 => address.cast::<u32>().write(value.0 as u32),
                Width::U64 => address.cast::<u64>().write_unaligned(value.0),
            }
        }
    }

    #[inline(always)]
    fn unary(&mut self, op: UnaryOp, from: Kind, to: Kind, value: Slot) -> Slot {
        arithmetic::unary(op, from, to, value).unwrap_or_default()
    }

    #[inline(always)]
    fn binary(&mut self, op: BinaryOp, kind: Kind, a: Slot, b: Slot) -> Slot {
        arithmetic::binary(op, kind, a, b).unwrap_or_default()
    }

    #[inline(always)]
    fn compare(&mut self, test: Comparison, kind: Kind, a: Slot, b: Slot) -> Slot {
        // SAFETY: only a comparison of text reads memory.
        (test != Comparison::SameText && unsafe { arithmetic::compare(test, kind, a, b) }).into()
    }

    #[inline(always)]
    fn require(&mut self, holds: Slot) -> Option<()> {
        holds.bool().then_some(())
    }

    #[inline(always)]
    fn give(&mut self, index: usize, result: Slot) {
        // SAFETY: see above.
        unsafe { self.results.add(index).write(result) }
    }
}
