//! A compiled unit: functions, and the tables that their instructions index.

use std::ops::{Index, Range};
use std::sync::Arc;

use crate::{Instruction, Kind, Pc, Regs, Revision};

/// The functions of one compilation. It names code outside itself only by number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit {
    pub functions: Vec<Function>,
    pub constants: Vec<Constant>,
    pub natives: Vec<Native>,
    pub host_calls: Vec<HostCall>,
    pub externs: Vec<Extern>,
    pub globals: Vec<Global>,
    pub handlers: Vec<Handler>,
    pub positions: Vec<Position>,
}

/// The functions of one file that other units call as [`Extern`]s. It replaces the file's last.
#[derive(Clone, Debug, PartialEq)]
pub struct SharedUnit {
    pub file: Arc<str>,
    pub unit: Unit,
    /// Each function after its number.
    pub provided: Vec<(u32, FunctionId)>,
    /// Takes nothing. It must run before any other code of the file, and may run again.
    pub preparation: Option<FunctionId>,
    /// Takes nothing. If the file's top level has run, this brings its definitions up to date.
    pub refresh: Option<FunctionId>,
}

macro_rules! table_indices {
    ($($index:ident: $table:ident of $entry:ty,)*) => {$(
        #[doc = concat!("An index into [`Unit::", stringify!($table), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $index(pub u32);

        impl $index {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$index> for Unit {
            type Output = $entry;

            fn index(&self, index: $index) -> &$entry {
                &self.$table[index.index()]
            }
        }
    )*};
}

table_indices! {
    FunctionId: functions of Function,
    ConstantId: constants of Constant,
    NativeId: natives of Native,
    HostId: host_calls of HostCall,
    ExternId: externs of Extern,
    GlobalIndex: globals of Global,
    HandlerId: handlers of Handler,
    PositionId: positions of Position,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: Vec<Kind>,
    pub results: Vec<Kind>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub name: Arc<str>,
    pub role: Role,
    /// The places, among the parameters as the source has them, of those with no written type.
    pub inferred: Vec<usize>,
    pub signature: Signature,
    /// The kind of every register. The parameters come first.
    pub registers: Vec<Kind>,
    pub code: Vec<Instruction>,
    /// One for each instruction.
    pub positions: Vec<PositionId>,
    /// Empty unless compiled for the debugger.
    pub locals: Vec<Local>,
}

/// What a closure of a function stands for, by which a host can tell whether two are the same.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Role {
    /// A function that has a name. Each mention of it makes a new closure.
    #[default]
    Named,
    /// Only itself.
    Lambda,
    /// The one value that it captures, to which it passes its calls on.
    Adapter,
    /// The method of this name, of the one value that it captures.
    Method(Arc<str>),
}

/// A named variable, for the debugger.
#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: Arc<str>,
    /// The compiler's number for the variable's type.
    pub type_number: u32,
    pub type_name: Arc<str>,
    pub registers: Regs,
    /// The one register holds a record whose slots are the value: closures share the variable.
    pub in_cell: bool,
    /// Before each of these instructions the registers are set, and what they point to is alive.
    pub scope: Range<Pc>,
}

/// A value that linking makes. None is ever freed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// A `Ref`.
    String(Arc<str>),
    /// An `Int`, equal for equal names throughout the process.
    Symbol(Arc<str>),
    /// An `Int` that stands for a type inside an `any`, equal for equal numbers and names. The
    /// tag of number 0, which is `nil`, is 0.
    TypeTag { number: u32, name: Arc<str> },
}

impl Constant {
    pub fn kind(&self) -> Kind {
        if matches!(self, Self::String(_)) { Kind::Ref } else { Kind::Int }
    }
}

/// A function of the runtime.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Native {
    pub name: Arc<str>,
    pub signature: Signature,
}

/// An operation of the program's host.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostCall {
    pub operation: u32,
    pub signature: Signature,
}

/// A function that another unit provides under this number. A call fails while none does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Extern {
    pub number: u32,
    pub signature: Signature,
}

/// A variable that every unit naming the same number shares. Its slots start as zeros.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Global {
    pub number: u32,
    /// In any order.
    pub kinds: Vec<Kind>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handler {
    pub clauses: Vec<Clause>,
    /// Answers once only. None of its clauses may be [`Resumption::InPlace`].
    pub shallow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clause {
    pub effect: u32,
    pub resumption: Resumption,
}

/// How a clause goes back to the `Perform`. Every clause runs outside its own handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resumption {
    /// The clause always ends by resuming, so nothing is captured. Its closure takes the effect's
    /// arguments and gives the results of the `Perform`.
    InPlace,
    /// The closure takes the effect's arguments and then a continuation, and gives the results of
    /// the `Handle`. A continuation that is freed without being resumed runs its frames' defers.
    Once,
    /// As `Once`, but each resumption runs a copy of the frames.
    Many,
}

/// Where an instruction came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub file: Arc<str>,
    /// From 1, in the text that was compiled.
    pub line: u32,
    /// That text, if the file can be edited without this unit being replaced.
    pub revision: Option<Revision>,
    /// The source function that holds this line.
    pub function: Arc<str>,
    /// In the standard library, which reports leave out.
    pub library: bool,
    /// The call that this code was inlined into, which comes earlier in the table.
    pub inlined_at: Option<PositionId>,
}

impl Position {
    /// The line in the latest text of the file.
    pub fn current_line(&self) -> u32 {
        self.revision.as_ref().map_or(self.line, |revision| revision.follow(self.line))
    }
}

impl Unit {
    /// A position, and then each call that it was inlined into.
    pub fn inline_chain(&self, position: PositionId) -> impl Iterator<Item = &Position> {
        std::iter::successors(Some(&self[position]), |inner| Some(&self[inner.inlined_at?]))
    }
}
