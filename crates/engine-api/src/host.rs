//! What compiled scripts ask of the engine. Each operation has one number for the whole process.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use turmeric_bytecode::Kind;

use crate::{EngineType, FormatSpec, Name, ScriptRef, VariantType};

/// An action at particular types. Its arguments are the registers of `params` in order, borrowed,
/// and its result is the registers of `result`, owned.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostOp {
    pub action: Action,
    pub params: Vec<EngineType>,
    pub result: EngineType,
}

/// What an engine method is called on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Receiver {
    /// The first parameter: an object of the method's class, or an `Instance` for its owner. Null
    /// and freed objects fail.
    First,
    /// The engine's singleton of this name. It is not a parameter.
    Singleton(Name),
    Static,
}

/// Godot's `Variant.Operator`. `as u32` gives the engine's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Positive,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    BitNegate,
    And,
    Or,
    Xor,
    Not,
    In,
}

/// How the Variant that stands for a Turmeric value is tied to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrapping {
    /// Data that is as good as the value, and may be changed.
    Copy,
    /// Read-only data, for a value that its holders share.
    Shared,
    /// An object that has no data.
    Reference,
}

/// Which data leads back to its value. A parcel or a reference always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Recognition {
    /// Only that of a shared value. A copy may have been changed, and is read again.
    Shared,
    /// A copy too, if it has not been changed.
    Unchanged,
    Any,
}

/// Actions are of three sorts.
///
/// *Exact* ones are pointer calls: the types are the engine's own, and defaults are filled in.
///
/// *Dynamic* ones take parameters of any engine type, each to be made a Variant (an `Instance`
/// stands for its owner), and convert the Variant that comes back to `result` as
/// [`Action::Convert`] does. `Void` drops it. What the engine refuses is a script error.
///
/// The rest give their signatures. Names of members are in Godot's spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Exact. `counted` says that the result is a `Ref<T>`, which comes with a reference.
    Method { class: Name, name: Name, hash: u32, receiver: Receiver, counted: bool },
    /// Dynamic, through a method bind. Every fixed argument is there, with its exact type.
    VarargMethod { class: Name, name: Name, hash: u32, receiver: Receiver },
    /// Exact. Unless it is static, the first parameter is the value, and a box is changed in place.
    /// A `vararg` method takes every argument after the value as a Variant, whatever its type here.
    /// Where the method gives a Variant, that is converted to `result`.
    BuiltinMethod { owner: VariantType, name: Name, hash: u32, is_static: bool, vararg: bool },
    /// Exact. A `vararg` function takes every argument as a Variant, whatever its type here.
    Utility { name: Name, hash: u32, vararg: bool },
    /// Exact: the constructor of `result` with this index.
    Construct { index: u32 },
    /// Dynamic, on one or two operands. Integer division by zero fails.
    Operator(Operator),

    /// Dynamic: `(target arguments...)`. If the target has nothing of that name, `written` is tried.
    Call { name: Name, written: Name },
    /// Dynamic: `(target)`. A property, member, constant, signal, or method as a Callable.
    Get { name: Name, written: Name },
    /// Dynamic: `(target value)`. Unless `result` is `Void`, it gives the target after the change,
    /// so that a value type can be written back.
    Set { name: Name, written: Name },
    /// Dynamic: `(target)`, as `.name` with no arguments. It calls a method, and else reads as `Get`.
    /// In a path or a place a dictionary's key comes first, and no method that changes one is called.
    GetOrCall { name: Name, written: Name, is_path: bool },
    /// Dynamic: `(container key)`. A negative index counts from the end, and a missing key fails.
    /// For arrays of every sort the key is an `int`; a packed array's result is its element type.
    GetIndex,
    /// Dynamic: `(dictionary key default)`, which gives the default for a missing key.
    GetOr,
    /// Dynamic: `(container key value)`, in place, with a result as for `Set`. Typed and read-only
    /// containers refuse what they do not allow.
    SetIndex,
    /// `(container) -> int`, for an array of any sort or a dictionary.
    Length,
    /// Dynamic: `(array value)` appends in place, to an array of any sort.
    Append,
    /// Dynamic: a new `result` from the parameters, which for an array of any sort are its
    /// elements and for a dictionary are keys and values in turn.
    Collect,
    /// Dynamic: `(value) -> Array` of what GDScript's `for` would visit. An `Array` is itself.
    Elements,

    /// `(value) -> result`, checked: it fails with both types' names if the value does not fit.
    ///
    /// Anything becomes a `Variant`. Otherwise the rules are those of assigning to a typed variable
    /// in GDScript: numbers and booleans convert, as do the three kinds of text and arrays of
    /// different sorts. Null fits an object type, and any other object must be of it. A container
    /// already typed as `result` is shared, and another is copied with each element converted.
    Convert,
    /// `(value) -> bool`: GDScript's `is`, on an object or a Variant. Null and freed give false.
    Is(EngineType),
    /// `(value) -> bool`: GDScript's truth of any value. For an object: neither null nor freed.
    Truth,
    /// The same for the result of a dynamic call, which fails if the call is still waiting.
    TruthOfResult,
    /// `(int) -> object`: null for 0, and fails if there is no such object of type `result`.
    ObjectFromId,
    /// `() -> StringName` or `NodePath`, made once.
    Literal(Name),
    /// `(Any Closure) -> Variant` or `Parcel`: a Turmeric value as its plain data, or as a parcel
    /// that gives that when it is opened. The closure makes the data, and is null if the compiler
    /// does not know the value's type.
    Wrap(Wrapping),
    /// `(Variant) -> Any`: the value that `Wrap` was given, or `nil` if there is none.
    Unwrap(Recognition),
    /// `(Tape int value) -> ()`: puts one of the engine's values on a tape, inside that many others.
    PutLeaf,
    /// `(Tape) -> result`: takes one off.
    TakeLeaf,
    /// `(Tape) -> Variant`: the whole value that has been put on a tape, as plain data.
    EncodeTape,
    /// `(Variant int int) -> Tape`, given the numbers of a schema and a mode. Data that is not of
    /// the schema's type fails, naming the place.
    DecodeTape,
    /// `(Tape Any) -> ()`: says which shared value is put next, on a tape that takes notes.
    NoteShared,
    /// `(Tape Variant) -> Watch`: ties a value, on a tape with notes, to the data that it was read
    /// from. A watch is passed as a tape is.
    WatchData,
    /// `(Watch Tape) -> ()`: makes in that data the changes that the value has had since, or fails.
    WriteBack,
    /// `(Variant) -> bool`: whether data has one of the tags that only its form in a file has.
    HasTags,
    /// `() -> Variant`: one reading or one writing of a `defformat`'s file, whose present type has
    /// the schema of this number.
    NewFile { spec: FormatSpec, schema: u32 },
    /// `(Variant int) -> Tape`: the data of a file that has been opened, given a schema's number.
    FileToTape,
    /// `(Variant Tape) -> ()`: makes the value on a tape a file's content.
    TapeToFile,

    /// `() -> object`: the engine's singleton.
    Singleton(Name),
    /// `() -> object`: the project's autoload.
    Autoload(Name),
    /// `() -> object`: the resource at a full path, of type `result`. It stays loaded while a
    /// script names it.
    Preload(Name),
    /// Dynamic: `(arguments...) -> object`, a new object of type `result`. If the type has a script,
    /// the arguments go to its `_init`; otherwise there are none.
    New,
    /// `() -> Script`: the script as a resource, loaded if need be, its top-level forms run. A
    /// result of `Void` only makes sure of that.
    Script(ScriptRef),

    /// `(Instance) -> object`: its owner. Fails on null; a freed owner gives a freed object.
    Owner,
    /// `(object) -> Instance`. Fails unless the object is alive and runs this script or a subclass
    /// of it. The parameter may be an `Instance` already, to be checked likewise. The result is
    /// [lent](HostOp::lends).
    InstanceOf(ScriptRef),
    /// `() -> Instance`: the one whose method, Callable or task the engine last entered on this
    /// thread and has not left, or null.
    CurrentInstance,
    /// `(Instance int) -> ()`: gives the field at a slot the changes that have been made to the
    /// engine's copies of it. See [`crate::Loan`].
    Recall,
    /// As [`Self::Recall`], for a field that is about to be assigned: the copies then stand for it
    /// no longer.
    EndLoans,

    /// `(Closure Instance) -> Callable`. The closure has this signature. If it uses an instance, be
    /// that one that it captures or this one, the Callable is valid while that one's owner lives.
    /// Callables are equal if their closures stand for the same lambda, function or method.
    Callable { params: Vec<EngineType>, result: EngineType },
    /// `(Variant Instance) -> Future`. A Signal completes it at its next emission, with null, the
    /// one argument, or an Array of several. So does the `completed` signal of what a suspended
    /// call returned, in either language. Any other value completes it at once with itself.
    /// The task goes on with the instance as the current one, and is dropped if its owner dies.
    Await,
}

#[derive(Default)]
struct Registry {
    operations: Vec<&'static HostOp>,
    numbers: FxHashMap<&'static HostOp, u32>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl HostOp {
    /// The operation's number. Equal operations share one, so compiling again adds none.
    pub fn intern(self) -> u32 {
        let mut registry = registry();
        if let Some(&number) = registry.numbers.get(&self) {
            return number;
        }
        let (operation, number) = (&*Box::leak(Box::new(self)), registry.operations.len() as u32);
        registry.operations.push(operation);
        registry.numbers.insert(operation, number);
        number
    }

    pub fn by_number(number: u32) -> Option<&'static HostOp> {
        registry().operations.get(number as usize).copied()
    }

    pub fn argument_kinds(&self) -> Vec<Kind> {
        self.params.iter().flat_map(EngineType::kinds).copied().collect()
    }

    pub fn result_kinds(&self) -> &'static [Kind] {
        self.result.kinds()
    }
}
