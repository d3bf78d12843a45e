//! What is in scope while one definition is checked.

use std::any::Any;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use turmeric_ir::{Expr, ExprKind, Intrinsic, Local, LocalId, Ty};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::refinement::Refined;
use super::solve::Obligation;
use crate::checker::Checker;
use crate::declare::classes::Constraint;
use crate::world::{DefId, ModuleId};

#[derive(Default)]
pub struct Body {
    pub module: ModuleId,
    pub def: Option<DefId>,
    /// It runs with the top level of its file, when the globals below it have no value yet.
    pub(crate) in_source_order: bool,
    pub(crate) in_defmodule: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// Something in it was abandoned for a fault that was reported elsewhere.
    pub is_spoiled: bool,
    /// The modules of the macros being expanded, outermost first.
    pub macro_homes: Vec<ModuleId>,
    /// How many expressions enclose the current one.
    pub depth: usize,

    pub generics: Vec<Name>,
    /// Other names for types: bound variables, associated types, and variables being inferred.
    pub(crate) type_names: Vec<(Name, Ty)>,
    pub unknowns: Unknowns,
    /// Instances that the signature promises.
    pub givens: Vec<Constraint>,
    /// Instances still to be found.
    pub(crate) obligations: Vec<Obligation>,
    /// What the enclosing arms of a `match` on a GADT have shown a type parameter to be.
    pub(crate) equalities: Vec<(Ty, Ty)>,
    /// Inference variables before this one belong to definitions further up the stack.
    pub(crate) first_variable: u32,

    pub locals: Vec<Local>,
    pub scope: Scope,
    pub frames: Vec<Frame>,
    pub refined: Refined,
    /// Variables whose variant the enclosing arms have matched.
    pub(crate) matched: Vec<(LocalId, u32)>,

    /// The last global used whose type was left to the default, which may explain a mismatch.
    pub(crate) guessed_global: Option<DefId>,

    /// See [`Self::platform_notes`].
    platform_notes: Option<Box<dyn Any>>,

    /// Variables bound again at the type that a test has found, with the original.
    pub(crate) narrowed: FxHashMap<LocalId, LocalId>,

    /// Variables bound to `&place`, with what reads the place.
    pub(crate) views: FxHashMap<LocalId, Expr>,

    /// The innermost form that binds names. This and the next two serve editors.
    pub extent: Span,
    pub local_scopes: Vec<(LocalId, Span)>,
    pub typed_spans: Vec<(Span, Ty)>,
}

/// What an unknown type name, or a type argument left out, means.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Unknowns {
    #[default]
    Refused,
    /// A new type parameter.
    Generic,
    /// A new type parameter, or a free slot.
    InstanceHead,
    /// A type to infer.
    Inferred,
}

/// The locals in scope. Finding one takes the same time however many there are.
#[derive(Default)]
pub struct Scope {
    innermost: FxHashMap<Name, LocalId>,
    /// Each binding, with the one that it hides.
    history: Vec<(Name, Option<LocalId>)>,
}

impl Scope {
    pub fn get(&self, name: Name) -> Option<LocalId> {
        self.innermost.get(&name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.innermost.keys().copied()
    }

    pub fn bind(&mut self, name: Name, local: LocalId) {
        self.history.push((name, self.innermost.insert(name, local)));
    }

    fn truncate(&mut self, length: usize) {
        for (name, hidden) in self.history.drain(length..).rev() {
            match hidden {
                Some(local) => self.innermost.insert(name, local),
                None => self.innermost.remove(&name),
            };
        }
    }
}

/// Something that `return`, `break` or `yield` may end at, or may not cross.
pub struct Frame {
    pub kind: FrameKind,
    /// What a function returns or a generator yields.
    pub result: Ty,
    /// The last form of a function.
    pub last: Option<Form>,
    /// A function that is a loop, as far as `yield` is concerned.
    pub(crate) is_named_let: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FrameKind {
    TopLevel,
    Function,
    Generator,
    Loop {
        has_break: bool,
    },
    /// Code that runs apart from its surroundings, named as an error would name it.
    Apart(&'static str),
}

impl Body {
    /// What the platform notes while this body is checked. It must always ask for the same type.
    pub fn platform_notes<T: Any + Default>(&mut self) -> &mut T {
        let notes = self.platform_notes.get_or_insert_with(|| Box::new(T::default()));
        notes.downcast_mut().expect("a platform's notes have one type")
    }

    pub fn new(module: ModuleId, first_variable: u32) -> Self {
        Self { module, first_variable, ..Self::default() }
    }
}

impl Checker<'_> {
    /// Runs `work`, then takes what it bound out of scope.
    pub fn scoped<T>(&mut self, extent: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        let body = &mut self.body;
        let outer = std::mem::replace(&mut body.extent, extent);
        let (names, equalities, matched) =
            (body.scope.history.len(), body.equalities.len(), body.matched.len());
        let result = work(self);
        self.body.scope.truncate(names);
        self.body.equalities.truncate(equalities);
        self.body.matched.truncate(matched);
        self.body.extent = outer;
        result
    }

    pub(crate) fn in_frame<T>(
        &mut self,
        kind: FrameKind,
        result: Ty,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.body.frames.push(Frame { kind, result, last: None, is_named_let: false });
        let value = work(self);
        self.body.frames.pop();
        value
    }

    /// Runs `work` as though it were written in another module, where no local is in scope.
    pub fn as_seen_from<T>(&mut self, module: ModuleId, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = std::mem::take(&mut self.body.scope);
        let own = std::mem::replace(&mut self.body.module, module);
        let result = work(self);
        (self.body.scope, self.body.module) = (scope, own);
        result
    }

    /// A local that no name reaches.
    pub fn temporary(&mut self, ty: Ty, mutable: bool, span: Span) -> LocalId {
        static NAMELESS: LazyLock<Name> = LazyLock::new(Name::default);
        self.body.locals.push(Local { name: *NAMELESS, ty, mutable, inferred: false, span });
        LocalId(self.body.locals.len() as u32 - 1)
    }

    /// A local that is in scope until the enclosing `scoped` ends.
    pub fn bind(&mut self, name: Name, ty: Ty, mutable: bool, span: Span) -> LocalId {
        let local = self.temporary(ty, mutable, span);
        if name != "_" {
            self.body.locals[local.0 as usize].name = name;
            self.body.scope.bind(name, local);
            if self.analysis.is_some() {
                self.body.local_scopes.push((local, self.body.extent));
            }
        }
        local
    }

    pub fn local(&self, local: LocalId) -> &Local {
        &self.body.locals[local.0 as usize]
    }

    pub fn read(&self, local: LocalId, span: Span) -> Expr {
        match self.body.views.get(&local) {
            Some(place) => Expr { span, ..place.clone() },
            None => Expr::new(ExprKind::Local(local), self.local(local).ty, span),
        }
    }

    /// Evaluates `value` once, in `setup`, and gives an expression for it that may be cloned.
    pub fn hoist(&mut self, value: Expr, setup: &mut Vec<Expr>) -> Expr {
        match value.kind {
            ExprKind::Literal(_) => value,
            ExprKind::Local(local) if !self.local(local).mutable => value,
            _ => {
                let (local, span) = (self.temporary(value.ty, false, value.span), value.span);
                setup.push(Expr::bind(local, value));
                self.read(local, span)
            }
        }
    }

    /// A lambda over new parameters of these types.
    pub fn closure(
        &mut self,
        params: &[Ty],
        span: Span,
        body: impl FnOnce(&mut Self, Vec<Expr>) -> crate::checker::Res<Expr>,
    ) -> crate::checker::Res<Expr> {
        let locals: Vec<LocalId> =
            params.iter().map(|&ty| self.temporary(ty, false, span)).collect();
        let args = locals.iter().map(|&local| self.read(local, span)).collect();
        let body = body(self, args)?;
        let ty = self.types.function(params, body.ty);
        Ok(Expr::new(ExprKind::Lambda(locals, body.into()), ty, span))
    }
}

/// Whether an expression only reads a variable, or a field or element of one, so that it can be
/// evaluated again.
pub(crate) fn is_path(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Literal(_) => true,
        ExprKind::Field { base, .. } | ExprKind::State { instance: base, .. } => is_path(base),
        ExprKind::Intrinsic(Intrinsic::VecGet, operands) => operands.iter().all(is_path),
        _ => false,
    }
}

/// `last`, after `setup`.
pub fn after(mut setup: Vec<Expr>, last: Expr) -> Expr {
    if setup.is_empty() {
        return last;
    }
    let span = last.span;
    setup.push(last);
    Expr::block(setup, span)
}

/// An expression, for its effects alone.
pub fn discard(expr: Expr) -> Expr {
    let span = expr.span;
    match expr.ty {
        Ty::NIL | Ty::NEVER | Ty::ERROR => expr,
        _ => Expr::new(ExprKind::Block(vec![expr]), Ty::NIL, span),
    }
}
