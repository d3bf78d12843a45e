//! Lengths and elements of arrays. The layouts are known, and the first argument is the array's box.

use std::marker::PhantomData;

use godot::prelude::Variant;
use turmeric_bytecode::{BinaryOp, Comparison, Kind};
use turmeric_engine_api::{Action, EngineType, HostOp, VariantType};
use turmeric_godot_ffi::blocks::{ArrayBlock, DictionaryBlock};
use turmeric_godot_ffi::layout::{Head, Vector};
use turmeric_godot_ffi::variant::{DATA, PLAIN_TYPES, WORD_TYPES};
use turmeric_runtime::shortcut::{Machine, Shortcut, Width};

use super::objects::Class;
use super::plain::{Byte, Plain, Row, Single, Word, require_among};
use crate::heap::Boxed;
use crate::operations::operation::Operation;

pub fn choose(op: &'static HostOp, whole: Operation) -> Result<Operation, Operation> {
    use VariantType::*;
    let (access, element) = match (&op.action, &op.params[..]) {
        (Action::Length, [EngineType::Variant]) => return Err(whole),
        (Action::Length, [container]) => {
            return Ok(match container.variant_type() {
                Dictionary => whole.with_shortcut(Entries),
                Array => whole.with_shortcut(Length::<false>),
                ty if ty.packed_element().is_some() => whole.with_shortcut(Length::<true>),
                _ => return Err(whole),
            });
        }
        (Action::GetIndex, [_, EngineType::INT]) => (GET, op.result),
        (Action::SetIndex, &[_, EngineType::INT, value]) if op.result == EngineType::Void => {
            (SET, value)
        }
        (Action::Append, &[_, value]) => (PUSH, value),
        (Action::BuiltinMethod { owner: Array, name, .. }, _) if *name == "pop_back" => {
            (POP, op.result)
        }
        _ => return Err(whole),
    };
    let (array, ty) = (op.params[0].variant_type(), element.variant_type());
    if array.packed_element().is_some_and(|it| element == EngineType::Builtin(it)) {
        return Ok(match array {
            PackedByteArray => accessing(whole, access, Packed::<Byte>(PhantomData)),
            PackedInt32Array => accessing(whole, access, Packed::<Row<1, true>>(PhantomData)),
            PackedFloat32Array => accessing(whole, access, Packed::<Single>(PhantomData)),
            _ => {
                with_plain!(ty, P => accessing(whole, access, Packed::<P>(PhantomData)), return Err(whole))
            }
        });
    }
    Ok(match (array, element, Class::of(element)) {
        (Array, EngineType::Variant, _) => accessing(whole, access, Small),
        (Array, _, Some(class)) if access == GET => whole.with_shortcut(Objects(class)),
        (Array, ..) => {
            with_plain!(ty, P => accessing(whole, access, Typed::<P>(ty, PhantomData)), return Err(whole))
        }
        _ => return Err(whole),
    })
}

const GET: u8 = 0;
const SET: u8 = 1;
const PUSH: u8 = 2;
const POP: u8 = 3;

fn accessing<E: Element>(whole: Operation, access: u8, element: E) -> Operation {
    match access {
        GET => whole.with_shortcut(Access::<E, GET>(element)),
        SET => whole.with_shortcut(Access::<E, SET>(element)),
        PUSH => whole.with_shortcut(Access::<E, PUSH>(element)),
        _ => whole.with_shortcut(Access::<E, POP>(element)),
    }
}

/// The box, and what it points to: an `Array`'s or a `Dictionary`'s block, or a packed array.
#[inline(always)]
fn open<M: Machine + ?Sized>(machine: &mut M, is_packed: bool) -> Option<[M::Word; 2]> {
    let boxed = machine.argument(0);
    machine.require(boxed)?;
    let offset = if is_packed { Boxed::OUTSIDE } else { Boxed::VARIANT + DATA };
    Some([boxed, machine.load(Width::POINTER, boxed, offset)])
}

/// The first element, or null.
#[inline(always)]
fn storage<M: Machine + ?Sized>(machine: &mut M, is_packed: bool, block: M::Word) -> M::Word {
    let offset = if is_packed { Vector::<u8>::ELEMENTS } else { ArrayBlock::ELEMENTS };
    machine.load(Width::POINTER, block, offset)
}

#[inline(always)]
fn address<M: Machine + ?Sized>(
    machine: &mut M,
    first: M::Word,
    index: M::Word,
    bytes: u64,
) -> M::Word {
    let offset = machine.with(BinaryOp::Mul, index, bytes);
    machine.binary(BinaryOp::Add, Kind::Int, first, offset)
}

/// The element at the index which is the second argument. A negative one counts from the end.
#[inline(always)]
fn indexed<M: Machine + ?Sized>(machine: &mut M, first: M::Word, bytes: u64) -> Option<M::Word> {
    let (index, length) = (machine.argument(1), machine.load(Width::U64, first, Head::LENGTH));
    let sign = machine.with(BinaryOp::Sar, index, 63);
    let back = machine.binary(BinaryOp::And, Kind::Int, sign, length);
    let index = machine.binary(BinaryOp::Add, Kind::Int, index, back);
    machine.require_that(index, Comparison::LtUnsigned, length)?;
    Some(address(machine, first, index, bytes))
}

#[derive(Clone)]
struct Entries;

// SAFETY: the box holds a `Dictionary`.
unsafe impl Shortcut for Entries {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let [_, block] = open(machine, false)?;
        let length = machine.load(Width::U32, block, DictionaryBlock::LENGTH);
        machine.give(0, length);
        Some(())
    }
}

#[derive(Clone)]
struct Length<const IS_PACKED: bool>;

// SAFETY: the box holds such an array, whose storage has a head unless it is null.
unsafe impl<const IS_PACKED: bool> Shortcut for Length<IS_PACKED> {
    const WAYS: usize = 2;

    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, way: usize, machine: &mut M) -> Option<()> {
        let [_, block] = open(machine, IS_PACKED)?;
        let mut length = storage(machine, IS_PACKED, block);
        if way == 0 {
            machine.require(length)?;
            length = machine.load(Width::U64, length, Head::LENGTH);
        } else {
            machine.require_equal(length, 0)?;
        }
        machine.give(0, length);
        Some(())
    }
}

/// The elements that an operation reads or writes.
trait Element: Clone + Send + Sync + 'static {
    const IS_PACKED: bool = false;
    const BYTES: u64 = size_of::<Variant>() as u64;

    /// Requires that the element at an address is one of these.
    fn check<M: Machine + ?Sized>(&self, machine: &mut M, place: M::Word) -> Option<()>;

    /// Requires that the argument at `first` is one, and gives its type's number.
    fn check_given<M: Machine + ?Sized>(&self, machine: &mut M, first: usize) -> Option<M::Word>;

    fn read<M: Machine + ?Sized>(&self, machine: &mut M, place: M::Word);

    /// Stores all but the type's number.
    fn write<M: Machine + ?Sized>(&self, machine: &mut M, place: M::Word, first: usize);
}

/// Those of a packed array.
#[derive(Clone)]
struct Packed<P>(PhantomData<P>);

impl<P: Plain> Element for Packed<P> {
    const IS_PACKED: bool = true;
    const BYTES: u64 = P::BYTES;

    #[inline(always)]
    fn check<M: Machine + ?Sized>(&self, _: &mut M, _: M::Word) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn check_given<M: Machine + ?Sized>(&self, machine: &mut M, _: usize) -> Option<M::Word> {
        Some(machine.constant(0))
    }

    #[inline(always)]
    fn read<M: Machine + ?Sized>(&self, machine: &mut M, place: M::Word) {
        P::read(machine, place, 0);
    }

    #[inline(always)]
    fn write<M: Machine + ?Sized>(&self, machine: &mut M, place: M::Word, first: usize) {
        P::write(machine, place, 0, first);
    }
}

/// Variants of one type.
#[derive(Clone)]
struct Typed<P>(VariantType, PhantomData<P>);

impl<P: Plain> Element for Typed<P> {
    #[inline(always)]
    fn check<M: Machine + ?Sized>(&self, machine: &mut M, place: M::Word) -> Option<()> {
        let ty = machine.load(Width::U32, place, 0);
        machine.require_equal(ty, self.0 as u64)
    }

    #[inline(always)]
    fn check_given<M: Machine + ?Sized>(&self, machine: &mut M, _: usize) -> Option<M::Word> {
        Some(machine.constant(self.0 as u64))
    }

    #[inline(always)]
    fn read<M: Machine + ?Sized>(&self, machine: &mut M, place: M::Word) {
        P::read(machine, place, DATA);
    }

    #[inline(always)]
    fn write<M: Machine + ?Sized>(&self, machine: &mut M, place: M::Word, first: usize) {
        P::write(machine, place, DATA, first);
    }
}

/// Variants whose value is a whole word.
#[derive(Clone)]
struct Small;

impl Element for Small {
    #[inline(always)]
    fn check<M: Machine + ?Sized>(&self, machine: &mut M, place: M::Word) -> Option<()> {
        let ty = machine.load(Width::U32, place, 0);
        require_among(
            machine,
            ty,
            WORD_TYPES & !(1 << VariantType::Nil as u32 | 1 << VariantType::Bool as u32),
        )
    }

    #[inline(always)]
    fn check_given<M: Machine + ?Sized>(&self, machine: &mut M, first: usize) -> Option<M::Word> {
        let ty = machine.argument(first);
        require_among(machine, ty, WORD_TYPES).map(|()| ty)
    }

    #[inline(always)]
    fn read<M: Machine + ?Sized>(&self, machine: &mut M, place: M::Word) {
        let (ty, word) =
            (machine.load(Width::U32, place, 0), machine.load(Width::U64, place, DATA));
        machine.give(0, ty);
        machine.give(1, word);
        machine.give_constant(2, 0);
    }

    #[inline(always)]
    fn write<M: Machine + ?Sized>(&self, machine: &mut M, place: M::Word, first: usize) {
        Word::write(machine, place, DATA, first + 1);
    }
}

#[derive(Clone)]
struct Access<E, const ACCESS: u8>(E);

impl<E: Element, const ACCESS: u8> Access<E, ACCESS> {
    /// Requires that the array is no converted copy, may be changed, and shares no storage.
    #[inline(always)]
    fn require_writable<M: Machine + ?Sized>(
        machine: &mut M,
        [boxed, block]: [M::Word; 2],
        first: M::Word,
    ) -> Option<()> {
        let count = machine.load(Width::U64, first, Head::COUNT);
        let mut objections = machine.with(BinaryOp::Xor, count, 1);
        let others = [(boxed, Boxed::ORIGINS), (block, ArrayBlock::READ_ONLY)];
        for &(base, offset) in &others[..if E::IS_PACKED { 1 } else { 2 }] {
            let other = machine.load(Width::POINTER, base, offset);
            objections = machine.binary(BinaryOp::Or, Kind::Int, objections, other);
        }
        machine.require_equal(objections, 0)
    }

    /// Stores the argument at `first`, if the array's type allows it.
    #[inline(always)]
    fn put<M: Machine + ?Sized>(
        &self,
        machine: &mut M,
        block: M::Word,
        place: M::Word,
        first: usize,
    ) -> Option<()> {
        let ty = self.0.check_given(machine, first)?;
        if !E::IS_PACKED {
            let wanted = machine.load(Width::U32, block, ArrayBlock::TYPE);
            let differs = machine.binary(BinaryOp::Xor, Kind::Int, wanted, ty);
            // Zero if the array takes any type, or this one.
            let product = machine.binary(BinaryOp::Mul, Kind::Int, wanted, differs);
            machine.require_equal(product, 0)?;
            machine.store(Width::U32, place, 0, ty);
        }
        self.0.write(machine, place, first);
        Some(())
    }
}

// SAFETY: the box holds an array of the element's sort. Each place is within its storage, which is
// written only while it is the array's own, and never over an element that owns something.
unsafe impl<E: Element, const ACCESS: u8> Shortcut for Access<E, ACCESS> {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let opened @ [_, block] = open(machine, E::IS_PACKED)?;
        let first = storage(machine, E::IS_PACKED, block);
        machine.require(first)?;
        if ACCESS != GET {
            Self::require_writable(machine, opened, first)?;
        }
        match ACCESS {
            GET => {
                let place = indexed(machine, first, E::BYTES)?;
                self.0.check(machine, place)?;
                self.0.read(machine, place);
            }
            SET => {
                let place = indexed(machine, first, E::BYTES)?;
                if !E::IS_PACKED {
                    let old = machine.load(Width::U32, place, 0);
                    require_among(machine, old, PLAIN_TYPES)?;
                }
                self.put(machine, block, place, 2)?;
            }
            PUSH => {
                let [length, capacity] =
                    [Head::LENGTH, Head::CAPACITY].map(|at| machine.load(Width::U64, first, at));
                machine.require_that(length, Comparison::LtUnsigned, capacity)?;
                let place = address(machine, first, length, E::BYTES);
                self.put(machine, block, place, 1)?;
                let longer = machine.with(BinaryOp::Add, length, 1);
                machine.store(Width::U64, first, Head::LENGTH, longer);
            }
            // The engine gives memory back once a quarter of it is used, and frees empty storage.
            _ => {
                let [length, capacity] =
                    [Head::LENGTH, Head::CAPACITY].map(|at| machine.load(Width::U64, first, at));
                let shorter = machine.with(BinaryOp::Sub, length, 1);
                let quarter = machine.with(BinaryOp::Shr, capacity, 2);
                machine.require_that(quarter, Comparison::Lt, shorter)?;
                let place = address(machine, first, shorter, E::BYTES);
                self.0.check(machine, place)?;
                self.0.read(machine, place);
                machine.store(Width::U64, first, Head::LENGTH, shorter);
            }
        }
        Some(())
    }
}

/// Reads an element that is an uncounted object, known to be of a class.
#[derive(Clone)]
struct Objects(Class);

// SAFETY: the box holds an `Array`, and the place is within its storage.
unsafe impl Shortcut for Objects {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let [_, block] = open(machine, false)?;
        let first = storage(machine, false, block);
        machine.require(first)?;
        let place = indexed(machine, first, size_of::<Variant>() as u64)?;
        let ty = machine.load(Width::U32, place, 0);
        machine.require_equal(ty, VariantType::Object as u64)?;
        let id = machine.load(Width::U64, place, DATA);
        self.0.admit(machine, id)?;
        machine.give(0, id);
        machine.give_constant(1, 0);
        Some(())
    }
}
