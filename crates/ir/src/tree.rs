//! The typed tree. Every conversion is explicit, and operands are evaluated left to right.

use std::sync::Arc;

use turmeric_syntax::{Name, Span};

use crate::{Intrinsic, Ty};

/// A function or a class method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FnId(pub u32);

/// A global variable, numbered for the whole process. It starts as zero bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalId(pub u32);

/// An effect, numbered for the whole process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EffectId(pub u32);

/// An index into [`Function::locals`]. Each is bound in exactly one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    pub id: FnId,
    pub type_args: Vec<Ty>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub id: FnId,
    pub name: Name,
    pub span: Span,
    pub params: Vec<LocalId>,
    pub result: Ty,
    /// Every local of the function and of the lambdas inside it.
    pub locals: Vec<Local>,
    pub body: Expr,
    /// Part of the standard library: an error inside it is reported at the script's call.
    pub library: bool,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// Empty for a temporary that the checker made, or one of the names below.
    pub name: Name,
    pub ty: Ty,
    /// May be assigned. Lambdas that capture a mutable local share it; they copy any other.
    pub mutable: bool,
    /// A parameter whose type is not written.
    pub inferred: bool,
    pub span: Span,
}

impl Local {
    /// The name of a temporary that keeps a host's object alive in its scope, as a variable does.
    pub const HELD: &str = "#held";
    /// The name of a temporary whose value a lambda captures only to pass its calls on. If more
    /// follows, that names the value's method which gets them.
    pub const CALLED: &str = "#called ";
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Nil,
    Bool(bool),
    /// Of any integer type, or of an opaque type over one.
    Int(i64),
    /// Of either float type.
    Float(f64),
    Str(Arc<str>),
    Sym(Name),
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Local(LocalId),
    Global(GlobalId),
    /// Runs each expression and yields the last, or nil if the block's own type is nil. It is
    /// the scope of the `Let`, `LetRec` and `Defer` expressions directly inside it.
    Block(Vec<Expr>),
    Let(LocalId, Box<Expr>),
    /// Binds `Lambda`s that may name each other. A named `let` is one of these and a call.
    LetRec(Vec<(LocalId, Expr)>),
    /// Runs when the block is left, by any way; the last registered runs first.
    Defer(Box<Expr>),
    /// Assigns the second to the first, which is a `Local`, `Global` or `State`, a `Field` of a
    /// heap struct, or a `Field` of a value struct that is itself one of these.
    Assign(Box<Expr>, Box<Expr>),
    /// If its own type is nil, the arms' values are dropped, whatever their types.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Runs `body`, then `step`, until a `Break`. `Continue` goes on with `step`.
    Loop {
        body: Box<Expr>,
        step: Box<Expr>,
    },
    Break,
    Continue,
    /// Leaves the nearest function or `Lambda`.
    Return(Box<Expr>),
    /// Tries the arms in order, and fails at run time if none fits. If its own type is nil, the
    /// arms' values are dropped.
    Match(Box<Expr>, Vec<Arm>),

    /// A call with every argument. In tail position it must not grow the stack without bound.
    Call(Callee, Vec<Expr>),
    CallValue(Box<Expr>, Vec<Expr>),
    /// A function as a closure.
    Function(Callee),
    /// The expression's type gives the result type.
    Lambda(Vec<LocalId>, Box<Expr>),

    /// Builds the variant at this index from all of its fields.
    Construct(u32, Vec<Expr>),
    /// Reads a field of a struct, or of a sum that is known to hold this variant.
    Field {
        base: Box<Expr>,
        variant: u32,
        index: u32,
    },

    Intrinsic(Intrinsic, Vec<Expr>),
    /// A function of the runtime, found by name. It sees the arguments' registers, in order.
    Native(Name, Vec<Expr>),
    /// An operation of the program's host, found by number. It is called as a native is.
    Host(u32, Vec<Expr>),
    /// A field of a script instance: the registers of this expression's type, from a slot on.
    State {
        instance: Box<Expr>,
        slot: u32,
    },
    /// Calls the function in a slot of the method table of the first argument, an instance.
    CallSlot(u32, Vec<Expr>),

    /// Runs `body` under handlers. `Return`, `Break` and `Continue` may leave it or a clause.
    Handle {
        body: Box<Expr>,
        clauses: Vec<Clause>,
        shallow: bool,
    },
    /// Asks the nearest handler. With none, yields `otherwise`, or fails if that is absent.
    Perform {
        effect: EffectId,
        name: Name,
        args: Vec<Expr>,
        otherwise: Option<Box<Expr>>,
    },
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Wildcard,
    Bind(LocalId),
    Literal(Literal),
    /// The variant at this index, with a pattern for each of its fields.
    Variant(u32, Vec<Pattern>),
    /// An `any` or union that holds this type, with a pattern for the value inside.
    Holds(Ty, Box<Pattern>),
}

/// One clause of a `Handle`. Its body has the type of the whole form, and runs outside it.
#[derive(Clone, Debug)]
pub struct Clause {
    pub effect: EffectId,
    pub params: Vec<LocalId>,
    /// A `(Cont A R)`: [`Intrinsic::Resume`] gives it an `A` and gets an `R`.
    pub continuation: LocalId,
    pub multishot: bool,
    pub body: Expr,
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Ty, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn nil(span: Span) -> Self {
        Self::new(ExprKind::Literal(Literal::Nil), Ty::NIL, span)
    }

    pub fn bool(value: bool, span: Span) -> Self {
        Self::new(ExprKind::Literal(Literal::Bool(value)), Ty::BOOL, span)
    }

    pub fn int(value: i64, span: Span) -> Self {
        Self::new(ExprKind::Literal(Literal::Int(value)), Ty::INT, span)
    }

    pub fn str(text: &str, span: Span) -> Self {
        Self::new(ExprKind::Literal(Literal::Str(text.into())), Ty::STR, span)
    }

    pub fn intrinsic(intrinsic: Intrinsic, args: Vec<Expr>, ty: Ty, span: Span) -> Self {
        Self::new(ExprKind::Intrinsic(intrinsic, args), ty, span)
    }

    /// A block with the type of its last expression.
    pub fn block(items: Vec<Expr>, span: Span) -> Self {
        let ty = items.last().map_or(Ty::NIL, |last| last.ty);
        Self::new(ExprKind::Block(items), ty, span)
    }

    pub fn bind(local: LocalId, value: Expr) -> Self {
        let span = value.span;
        Self::new(ExprKind::Let(local, Box::new(value)), Ty::NIL, span)
    }

    pub fn assign(target: Expr, value: Expr, span: Span) -> Self {
        Self::new(ExprKind::Assign(Box::new(target), Box::new(value)), Ty::NIL, span)
    }

    pub fn branch(test: Expr, then: Expr, otherwise: Expr, ty: Ty, span: Span) -> Self {
        Self::new(ExprKind::If(Box::new(test), Box::new(then), Box::new(otherwise)), ty, span)
    }
}

/// Declares a visitor of an expression's children, once for `&` and once for `&mut`.
macro_rules! child_visitor {
    ($name:ident $(, $mutable:tt)?) => {
        /// Visits the expressions directly inside this one, in the order written.
        pub fn $name<'a>(&'a $($mutable)? self, mut visit: impl FnMut(&'a $($mutable)? Expr)) {
            use ExprKind::*;
            match &$($mutable)? self.kind {
                Literal(_) | Local(_) | Global(_) | Break | Continue | Function(_) => {}
                Let(_, only) | Defer(only) | Return(only) | Lambda(_, only) => visit(only),
                Field { base: only, .. } | State { instance: only, .. } => visit(only),
                Assign(first, second) | Loop { body: first, step: second } => {
                    visit(first);
                    visit(second);
                }
                If(test, then, otherwise) => {
                    visit(test);
                    visit(then);
                    visit(otherwise);
                }
                Block(list) | Call(_, list) | Construct(_, list) | Intrinsic(_, list)
                | Native(_, list) | Host(_, list) | CallSlot(_, list) => {
                    list.into_iter().for_each(visit)
                }
                CallValue(callee, args) => {
                    visit(callee);
                    args.into_iter().for_each(visit);
                }
                LetRec(bindings) => bindings.into_iter().for_each(|(_, lambda)| visit(lambda)),
                Match(subject, arms) => {
                    visit(subject);
                    for Arm { guard, body, .. } in arms {
                        if let Some(guard) = guard {
                            visit(guard);
                        }
                        visit(body);
                    }
                }
                Handle { body, clauses, .. } => {
                    visit(body);
                    clauses.into_iter().for_each(|Clause { body, .. }| visit(body));
                }
                Perform { args, otherwise, .. } => {
                    args.into_iter().for_each(&mut visit);
                    if let Some(otherwise) = otherwise {
                        visit(otherwise);
                    }
                }
            }
        }
    };
}

impl Expr {
    child_visitor!(for_each_child);
    child_visitor!(for_each_child_mut, mut);

    /// The count of expressions in the tree, this one included.
    pub fn size(&self) -> usize {
        let mut size = 1;
        self.for_each_child(|child| size += child.size());
        size
    }
}
