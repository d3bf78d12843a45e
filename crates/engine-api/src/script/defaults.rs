//! Code that works out the defaults of exports without an object, and without running the game.

use std::sync::OnceLock;

use turmeric_bytecode::{FunctionId, Kind, Unit};

use crate::Constant;

/// A class's initialisers, in a unit that shares no global with any other. Wherever they would
/// have an effect, or read what may change, they reach [`Probe::Refuse`] instead.
#[derive(Debug)]
pub struct DefaultsCode {
    pub unit: Unit,
    /// The slots of the instance that the functions take. It needs no owner and no methods.
    pub field_slots: Vec<Kind>,
    /// In the order of initialisation.
    pub fields: Vec<FieldCode>,
    /// Each default that has a reader and can be worked out.
    pub results: OnceLock<Vec<(DefaultKey, Constant)>>,
}

/// Names an export's default, or a [`crate::Declared::Computed`] one inside the export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DefaultKey {
    pub slot: u32,
    pub member: Option<u32>,
}

#[derive(Debug, PartialEq)]
pub struct FieldCode {
    pub slot: u32,
    /// `(Instance) -> ()`
    pub initialiser: Option<FunctionId>,
    /// `(Instance) -> Variant`: the stored form of each default that is wanted, by its key's `member`.
    pub readers: Vec<(Option<u32>, FunctionId)>,
}

/// The host operations that only a [`DefaultsCode`] has. Each takes an `int` and gives a `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// A function or a turn of a loop begins. Fails once the work has gone on too long.
    Step,
    /// Fails: the value is not known until the game runs.
    Refuse,
    /// The field at this slot is used. Fails if its initialiser did.
    Field,
    /// Whether the constant with this number has yet to be set. It is about to be.
    IsUnset,
}

impl Probe {
    /// Counted down from the top, where no [`crate::HostOp`] has its number.
    pub fn number(self) -> u32 {
        u32::MAX - self as u32
    }

    pub fn by_number(number: u32) -> Option<Self> {
        let all = [Self::Step, Self::Refuse, Self::Field, Self::IsUnset];
        all.into_iter().find(|probe| probe.number() == number)
    }
}
