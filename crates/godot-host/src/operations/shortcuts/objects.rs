//! Objects that are [`known`], and values that are made once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};

use turmeric_bytecode::{BinaryOp, Comparison, Kind};
use turmeric_engine_api::{Action, EngineType, HostOp, VariantType};
use turmeric_godot_ffi::classes::{self, Membership};
use turmeric_godot_ffi::known::{self, Entry};
use turmeric_runtime::shortcut::{Machine, Shortcut, Width};

use crate::operations::operation::Operation;
use crate::values::Shape;

pub fn choose(op: &'static HostOp, whole: Operation) -> Result<Operation, Operation> {
    let is_variant = match op.params[..] {
        [EngineType::Object(_)] => false,
        [EngineType::Variant] => true,
        _ => return Err(whole),
    };
    let (class, answer) = match op.action {
        Action::InstanceOf(script) => (script.id.map(|id| Class::Script(id.0)), Answer::State),
        Action::Is(ty) => (Class::of(ty), Answer::Truth),
        Action::Convert if op.result == EngineType::Variant && !is_variant => {
            return Ok(whole.with_shortcut(ToVariant));
        }
        Action::Convert => (Class::of(op.result), Answer::Object),
        Action::Truth if !is_variant => return Ok(whole.with_shortcut(IsAlive)),
        _ => return Err(whole),
    };
    match class {
        Some(class) => Ok(whole.with_shortcut(OfClass { class, is_variant, answer })),
        None => Err(whole),
    }
}

/// Requires that the table has an object. Null may pass, and then has a free entry.
#[inline(always)]
pub fn entry<M: Machine + ?Sized>(machine: &mut M, id: M::Word) -> Option<M::Word> {
    let index = machine.with(BinaryOp::And, id, known::PLACES as u64 - 1);
    let offset = machine.with(BinaryOp::Mul, index, size_of::<Entry>() as u64);
    let entry = machine.with(BinaryOp::Add, offset, Entry::table().expose_provenance() as u64);
    let found = machine.load(Width::U64, entry, Entry::ID);
    machine.require_that(found, Comparison::Eq, id).map(|()| entry)
}

/// As [`known::instance`].
#[inline(always)]
pub fn known_instance<M: Machine + ?Sized>(
    machine: &mut M,
    id: M::Word,
    class: u32,
) -> Option<M::Word> {
    machine.require(id)?;
    let (entry, wanted) = (entry(machine, id)?, machine.constant(u64::from(class) + 1));
    let mut is_listed = machine.constant(0);
    for index in 0..known::CLASSES as isize {
        let listed = machine.load(Width::U32, entry, Entry::CLASSES + 4 * index);
        let is_same = machine.compare(Comparison::Eq, Kind::Int, listed, wanted);
        is_listed = machine.binary(BinaryOp::Or, Kind::Int, is_listed, is_same);
    }
    machine.require(is_listed)?;
    let state = machine.load(Width::U64, entry, Entry::STATE);
    machine.require(state).map(|()| state)
}

/// A class that the tables can tell objects of.
#[derive(Clone, Copy)]
pub enum Class {
    Script(u32),
    Native(&'static Membership),
}

impl Class {
    pub fn of(ty: EngineType) -> Option<Self> {
        let (shape, EngineType::Object(object)) = (Shape::of(ty), ty) else { return None };
        match object.script {
            Some(_) => shape.script_class().map(Self::Script),
            None => Some(Self::Native(shape.membership(&object.class))),
        }
    }

    /// Requires that an id is that of an uncounted object which converts to the class. It may have
    /// been freed.
    #[inline(always)]
    pub fn admit<M: Machine + ?Sized>(self, machine: &mut M, id: M::Word) -> Option<()> {
        let zero = machine.constant(0);
        // The top bit is that of a counted object.
        machine.require_that(id, Comparison::Gt, zero)?;
        match self {
            Self::Script(class) => known_instance(machine, id, class).map(drop),
            Self::Native(membership) => require_answer(machine, id, membership, Membership::YES),
        }
    }
}

/// Requires that an object's class is remembered, and has given this answer before.
#[inline(always)]
fn require_answer<M: Machine + ?Sized>(
    machine: &mut M,
    id: M::Word,
    membership: &Membership,
    wanted: u8,
) -> Option<()> {
    let place = machine.with(BinaryOp::And, id, classes::PLACE_MASK);
    let offset = machine.with(BinaryOp::Mul, place, size_of::<u64>() as u64);
    let address =
        machine.with(BinaryOp::Add, offset, classes::RECENT.as_ptr().expose_provenance() as u64);
    let memory = machine.load(Width::U64, address, 0);
    // With the id's own bits gone, only the number of one of the first classes may be left.
    let above = machine.with(BinaryOp::And, id, !classes::PLACE_MASK);
    let rest = machine.binary(BinaryOp::Xor, Kind::Int, memory, above);
    let number = machine.with(BinaryOp::And, rest, !classes::PLACE_MASK | classes::CLASS_MASK);
    let count = machine.constant(Membership::CLASSES as u64);
    machine.require_that(number, Comparison::LtUnsigned, count)?;
    let address =
        machine.with(BinaryOp::Add, number, membership.answers.as_ptr().expose_provenance() as u64);
    let answer = machine.load(Width::U8, address, 0);
    machine.require_equal(answer, wanted.into())
}

#[derive(Clone, Copy)]
enum Answer {
    State,
    Truth,
    /// The object itself, if it has no box to count.
    Object,
}

/// An operation that asks whether an object, or a Variant, is of a class.
#[derive(Clone)]
struct OfClass {
    class: Class,
    is_variant: bool,
    answer: Answer,
}

// SAFETY: it reads only the tables, whose state is lent as the operation lends it.
unsafe impl Shortcut for OfClass {
    const WAYS: usize = 2;

    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, way: usize, machine: &mut M) -> Option<()> {
        (way == 0 || matches!((self.answer, self.class), (Answer::Truth, Class::Native(_))))
            .then_some(())?;
        if self.is_variant {
            let ty = machine.argument(0);
            machine.require_equal(ty, VariantType::Object as u64)?;
        }
        let id = machine.argument(usize::from(self.is_variant));
        match (self.answer, self.class) {
            (Answer::Object, class) => {
                class.admit(machine, id)?;
                machine.give(0, id);
                machine.give_constant(1, 0);
            }
            (Answer::State, Class::Script(class)) => {
                let state = known_instance(machine, id, class)?;
                machine.give(0, state);
            }
            (_, Class::Script(class)) => {
                known_instance(machine, id, class)?;
                machine.give_constant(0, 1);
            }
            (_, Class::Native(membership)) if way == 0 => {
                machine.require(id)?;
                require_answer(machine, id, membership, Membership::YES)?;
                entry(machine, id)?;
                machine.give_constant(0, 1);
            }
            (_, Class::Native(membership)) => {
                require_answer(machine, id, membership, Membership::NO)?;
                machine.give_constant(0, 0);
            }
        }
        Some(())
    }
}

#[derive(Clone)]
struct IsAlive;

// SAFETY: it reads only the table.
unsafe impl Shortcut for IsAlive {
    const WAYS: usize = 3;

    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, way: usize, machine: &mut M) -> Option<()> {
        let (id, boxed) = (machine.argument(0), machine.argument(1));
        match way {
            0 => machine.require_equal(id, 0)?,
            1 => machine.require(boxed)?,
            _ => drop(entry(machine, id)?),
        }
        machine.give_constant(0, (way != 0).into());
        Some(())
    }
}

/// An uncounted object as a Variant.
#[derive(Clone)]
struct ToVariant;

// SAFETY: it touches no memory, and such an object has no box.
unsafe impl Shortcut for ToVariant {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let (id, zero) = (machine.argument(0), machine.constant(0));
        machine.require_that(id, Comparison::Gt, zero)?;
        machine.give_constant(0, VariantType::Object as u64);
        machine.give(1, id);
        machine.give(2, zero);
        Some(())
    }
}

#[inline(always)]
fn load_cell<M: Machine + ?Sized, T>(machine: &mut M, width: Width, cell: &T) -> M::Word {
    let address = machine.constant(std::ptr::from_ref(cell).expose_provenance() as u64);
    machine.load(width, address, 0)
}

/// A box that is never freed, once its cell has it.
#[derive(Clone)]
pub struct Constant(pub Arc<AtomicU64>);

// SAFETY: it keeps the cell alive, and such a box needs no count.
unsafe impl Shortcut for Constant {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let boxed = load_cell(machine, Width::U64, &*self.0);
        machine.require(boxed)?;
        machine.give(0, boxed);
        Some(())
    }
}

/// Does nothing, once a flag is set.
#[derive(Clone)]
pub struct Loaded(pub Arc<AtomicBool>);

// SAFETY: it keeps the flag alive.
unsafe impl Shortcut for Loaded {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let is_set = load_cell(machine, Width::U8, &*self.0);
        machine.require(is_set)
    }
}

/// The node whose id is in a cell. It runs the script of a Turmeric class, or has been admitted.
#[derive(Clone)]
pub struct Autoload {
    pub id: Arc<AtomicU64>,
    pub admitted: Arc<AtomicU64>,
    pub class: Option<u32>,
}

// SAFETY: it keeps the cells alive, and a node has no box.
unsafe impl Shortcut for Autoload {
    #[inline(always)]
    fn take<M: Machine + ?Sized>(&self, _: usize, machine: &mut M) -> Option<()> {
        let id = load_cell(machine, Width::U64, &*self.id);
        if let Some(class) = self.class {
            known_instance(machine, id, class)?;
        } else {
            let admitted = load_cell(machine, Width::U64, &*self.admitted);
            machine.require(id)?;
            machine.require_that(id, Comparison::Eq, admitted)?;
            entry(machine, id)?;
        }
        machine.give(0, id);
        machine.give_constant(1, 0);
        Some(())
    }
}
