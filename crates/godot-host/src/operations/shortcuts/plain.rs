//! How values that own nothing go between registers and the engine's memory.

use turmeric_bytecode::{BinaryOp, Kind, UnaryOp};
use turmeric_runtime::shortcut::{Machine, Width};

pub trait Plain: Clone + Send + Sync + 'static {
    /// Its size in the engine's memory.
    const BYTES: u64;

    /// Gives the value at an address as the results.
    fn read<M: Machine + ?Sized>(machine: &mut M, base: M::Word, offset: isize);

    /// Stores the arguments from `first` on.
    fn write<M: Machine + ?Sized>(machine: &mut M, base: M::Word, offset: isize, first: usize);
}

/// A `bool`, or an element of a `PackedByteArray`.
#[derive(Clone)]
pub struct Byte;

/// An `int`, a `float` or a `RID`.
#[derive(Clone)]
pub struct Word;

/// A `float` that is stored in 32 bits.
#[derive(Clone)]
pub struct Single;

/// So many components of 32 bits, which are integers or floats.
#[derive(Clone)]
pub struct Row<const COUNT: usize, const IS_INTEGER: bool>;

impl Plain for Byte {
    const BYTES: u64 = 1;

    #[inline(always)]
    fn read<M: Machine + ?Sized>(machine: &mut M, base: M::Word, offset: isize) {
        let value = machine.load(Width::U8, base, offset);
        machine.give(0, value);
    }

    #[inline(always)]
    fn write<M: Machine + ?Sized>(machine: &mut M, base: M::Word, offset: isize, first: usize) {
        let value = machine.argument(first);
        machine.store(Width::U8, base, offset, value);
    }
}

impl Plain for Word {
    const BYTES: u64 = 8;

    #[inline(always)]
    fn read<M: Machine + ?Sized>(machine: &mut M, base: M::Word, offset: isize) {
        let value = machine.load(Width::U64, base, offset);
        machine.give(0, value);
    }

    #[inline(always)]
    fn write<M: Machine + ?Sized>(machine: &mut M, base: M::Word, offset: isize, first: usize) {
        let value = machine.argument(first);
        machine.store(Width::U64, base, offset, value);
    }
}

impl Plain for Single {
    const BYTES: u64 = 4;

    #[inline(always)]
    fn read<M: Machine + ?Sized>(machine: &mut M, base: M::Word, offset: isize) {
        let value = machine.load(Width::U32, base, offset);
        let value = machine.unary(UnaryOp::Convert, Kind::F32, Kind::F64, value);
        machine.give(0, value);
    }

    #[inline(always)]
    fn write<M: Machine + ?Sized>(machine: &mut M, base: M::Word, offset: isize, first: usize) {
        let value = machine.argument(first);
        let value = machine.unary(UnaryOp::Convert, Kind::F64, Kind::F32, value);
        machine.store(Width::U32, base, offset, value);
    }
}

impl<const COUNT: usize, const IS_INTEGER: bool> Plain for Row<COUNT, IS_INTEGER> {
    const BYTES: u64 = 4 * COUNT as u64;

    #[inline(always)]
    fn read<M: Machine + ?Sized>(machine: &mut M, base: M::Word, offset: isize) {
        for index in 0..COUNT {
            let bits = machine.load(Width::U32, base, offset + 4 * index as isize);
            let value = if IS_INTEGER { signed(machine, bits) } else { bits };
            machine.give(index, value);
        }
    }

    #[inline(always)]
    fn write<M: Machine + ?Sized>(machine: &mut M, base: M::Word, offset: isize, first: usize) {
        for index in 0..COUNT {
            let value = machine.argument(first + index);
            machine.store(Width::U32, base, offset + 4 * index as isize, value);
        }
    }
}

/// The low 32 bits, as a signed integer.
#[inline(always)]
pub fn signed<M: Machine + ?Sized>(machine: &mut M, bits: M::Word) -> M::Word {
    machine.unary(UnaryOp::SignExtend(32), Kind::Int, Kind::Int, bits)
}

/// Requires that a type's number is in a set. No engine has as many as 64 types.
#[inline(always)]
pub fn require_among<M: Machine + ?Sized>(machine: &mut M, ty: M::Word, set: u64) -> Option<()> {
    let set = machine.constant(set);
    let shifted = machine.binary(BinaryOp::Shr, Kind::Int, set, ty);
    let bit = machine.with(BinaryOp::And, shifted, 1);
    machine.require(bit)
}

/// Evaluates the body with `$name` as the [`Plain`] of a type that lies in a Variant, or else `$other`.
macro_rules! with_plain {
    ($ty:expr, $name:ident => $body:expr, $other:expr) => {{
        use turmeric_engine_api::VariantType as Type;
        use $crate::operations::shortcuts::plain::{Byte, Row, Word};
        match $ty {
            Type::Bool => {
                type $name = Byte;
                $body
            }
            Type::Int | Type::Float | Type::Rid => {
                type $name = Word;
                $body
            }
            Type::Vector2 => {
                type $name = Row<2, false>;
                $body
            }
            Type::Vector3 => {
                type $name = Row<3, false>;
                $body
            }
            Type::Vector4 | Type::Rect2 | Type::Plane | Type::Quaternion | Type::Color => {
                type $name = Row<4, false>;
                $body
            }
            Type::Vector2i => {
                type $name = Row<2, true>;
                $body
            }
            Type::Vector3i => {
                type $name = Row<3, true>;
                $body
            }
            Type::Vector4i | Type::Rect2i => {
                type $name = Row<4, true>;
                $body
            }
            _ => $other,
        }
    }};
}
