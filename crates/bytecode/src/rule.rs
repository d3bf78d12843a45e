//! The rules that a unit must keep. The verifier can refuse a unit only by naming one of them.

macro_rules! rules {
    ($($name:ident: $statement:literal,)*) => {
        /// `tests/verifier` has a unit that breaks each rule, and does not compile without one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
        pub enum Rule {
            $(#[doc = $statement] #[error($statement)] $name,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

rules! {
    // The tables and the outline of a function.
    InlinedAtEarlier: "a position is inlined at one that precedes it",
    IndexInTable: "an index is inside its table",
    RegisterLimit: "a function has at most `MAX_REGISTERS` registers",
    ParametersFirst: "the parameters are the first registers",
    ParameterLimit: "a function has at most `MAX_ARGUMENTS` parameters",
    ResultLimit: "a list of results is at most `MAX_RESULTS` long",
    CodeEnds: "the code does not run off its end",
    PositionEach: "each instruction has one position",
    RegisterExists: "a register is one of the function's",
    TargetExists: "a jump lands on an instruction",
    LocalScope: "a variable's scope is a range of the function's instructions",
    LocalCell: "a variable in a cell is one reference",

    // Generators.
    GeneratorSignature: "a function that yields takes only its closure and gives nothing",
    GeneratorTailCall: "a function that yields makes no tail call",
    YieldsAlike: "every `Yield` of a function gives the same kinds",

    // Operands.
    OperandKind: "a register is of the kind that its place needs",
    OperandCount: "a list has as many registers as its place needs",
    ImmediateReference: "the only immediate reference is null",
    ImmediateF32: "the high half of an immediate `F32` is zero",
    OperatorApplies: "an operator applies to the kinds of its operands",
    ExtensionWidth: "an integer is extended from 8, 16 or 32 bits",

    // Objects.
    SlotLimit: "slots are inside their element, and within `MAX_SLOTS`",
    ReferencesFirst: "an object's references come before its other slots",
    VariantLimit: "a record's tag is less than `MAX_VARIANTS`",
    GlobalSlots: "slots are inside their global",
    ClosureParameter: "a closure's function takes the closure first",
    CapturesMatch: "a closure holds the captures that its function begins by loading",
    ElementShape: "an element has at most `MAX_SLOTS` slots, and no more references than slots",
    ElementCount: "a new vector is given every slot of each element",
    ElementReferences: "a new vector's references are where its shape says",

    // Calls and effects.
    ArgumentLimit: "a call passes at most `MAX_ARGUMENTS` registers, counting hidden ones",
    MethodReceiver: "a method call passes an instance",
    TailCallOfBytecode: "a native or a host operation is not called by a tail call",
    TailCallResults: "a tail call gives the results of its caller",
    ClosureEachClause: "a handler has one closure for each clause",
    ClauseLimit: "a handler has fewer than `MAX_SLOTS` clauses",
    ShallowCaptures: "no clause of a shallow handler runs in place",
    EffectName: "an effect's name is a string",

    // Ownership.
    ConsumeOwner: "a register that is consumed owns",
    RetainBorrower: "a register that is retained does not own yet",
    OverwriteBorrower: "a register that is written does not own",
    EndOwningNothing: "no register owns as the function ends",
    PathsAgree: "what owns and what is deferred does not depend on the path taken",
    DeferOwner: "a deferred closure's register owns",
    DeferKept: "a closure is not consumed while its defer is pending",
    UndeferLatest: "defers end in the opposite order to their start",

    // Liveness.
    WrittenBeforeRead: "a register is written before it is read",
    UnreadAfterRelease: "a register is not read after its release",
}

/// A broken rule, and what broke it if the instruction does not show that.
pub(crate) struct Violation {
    pub rule: Rule,
    pub detail: String,
}

impl Rule {
    pub(crate) fn broken_by(self, detail: impl ToString) -> Violation {
        Violation { rule: self, detail: detail.to_string() }
    }
}

impl From<Rule> for Violation {
    fn from(rule: Rule) -> Self {
        Self { rule, detail: String::new() }
    }
}
