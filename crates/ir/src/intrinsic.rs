//! Operations that code generation knows. Their operands' and results' types pick the code.
//!
//! The library binds one with `(defintrinsic name [A] [params] : R "spelling")`.

macro_rules! intrinsics {
    ($($(#[$doc:meta])* $variant:ident = $spelling:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($(#[$doc])* $variant,)*
        }

        impl Intrinsic {
            pub fn from_spelling(spelling: &str) -> Option<Self> {
                match spelling {
                    $($spelling => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

intrinsics! {
    /// Two numbers of one type. Integers wrap at their own width.
    Add = "add",
    Sub = "sub",
    Mul = "mul",
    /// Integers truncate, and fail with `division by zero`.
    Div = "div",
    /// Integers; the dividend's sign; fails with `modulo by zero`.
    Mod = "mod",
    Neg = "neg",
    BitAnd = "bit-and",
    BitOr = "bit-or",
    BitXor = "bit-xor",
    /// Shift counts are taken modulo 64.
    Shl = "shl",
    /// Shifts zeros in.
    Shr = "shr",
    /// Shifts the sign in.
    Sar = "sar",
    CountOnes = "count-ones",
    /// Two numbers of one type.
    Lt = "lt",
    Le = "le",
    Gt = "gt",
    Ge = "ge",
    /// Two numbers, booleans, symbols or strings, or two of an opaque type over one of those.
    Eq = "eq",
    Ne = "ne",
    Not = "not",
    /// Of either float type.
    Sqrt = "sqrt",
    Abs = "abs",
    Floor = "floor",
    Ceil = "ceil",
    /// A number or a boolean to another, as `as` does. A float saturates into an integer.
    Convert = "convert",
    /// The bits of a `float`, as an `int`.
    FloatBits = "float-bits",

    /// The same registers under another type. Where the layouts differ, the code is in an arm
    /// that this specialisation cannot reach, and fails if it is reached.
    Relabel = "relabel",
    /// All-zero bits of the result type: 0, false, the empty string, a null reference, the first
    /// variant. Using a null vector, record or closure is a run-time error.
    Zero = "zero",
    /// Whether two heap structs, vectors or closures are one object.
    Same = "same",
    /// The guard of a value, or null: see [`crate::Types::guard`].
    GuardOf = "guard-of",
    /// `(value guard)`: the value with another guard, if its type takes one.
    WithGuard = "with-guard",
    /// Whether an object has more than one count, as when a copy of the frame that owns it waits
    /// in a continuation.
    IsShared = "is-shared",

    /// Any value into `any` or a union. A value that is one already stays as it is.
    ToAny = "to-any",
    /// The value inside an `any` or union, or the failure `cast: any holds float, not int`. A cast
    /// to `any` always succeeds, and one to a union when a member is held.
    Cast = "cast",
    /// The short name of the type inside an `any` or union, as a string.
    TypeOf = "type-of",

    /// A vector of the operands.
    VecOf = "vec-of",
    /// `(count value)`: a vector of copies.
    VecFilled = "vec-filled",
    VecLen = "vec-len",
    /// `(vector index)`. These fail with `vec index out of bounds`.
    VecGet = "vec-get",
    /// `(vector index value)`
    VecSet = "vec-set",
    /// `(vector value)`
    VecPush = "vec-push",
    /// Fails on an empty vector.
    VecPop = "vec-pop",
    /// `(vector length)`: drops the elements from `length` on.
    VecTruncate = "vec-truncate",
    VecCopy = "vec-copy",

    /// `(message payload)`, a string and an `any`: fails.
    Panic = "panic",
    /// `(body rescue)`: the result of `(body)`, or if that fails, of
    /// `(rescue message file line payload)`, which takes two strings, an `int` and an `any`.
    Catch = "catch",
    /// `(continuation value)`
    Resume = "resume",
    /// `(continuation message payload)`: makes the suspended `perform` panic.
    Discontinue = "discontinue",
    /// Whether a continuation can still be resumed.
    Resumable = "resumable",

    /// A `(Generator T)` from a `(fn [] nil)`, which does not start yet.
    GenNew = "gen-new",
    /// Runs a generator to its next `Yield`: true, or false if the body has ended.
    GenAdvance = "gen-advance",
    /// What the generator last yielded.
    GenCurrent = "gen-current",
    /// Whether an advance has run off the end.
    GenDone = "gen-done",
    /// Stands directly in a generator's body.
    Yield = "yield",

    /// A `(Future T)` from a `(fn [] T)`, which runs at once, up to its first suspension.
    Spawn = "spawn",
    /// A future's value, suspending the nearest task until there is one. A task's failure is
    /// raised again here.
    Await = "await",
    FutureDone = "future-done",
}
