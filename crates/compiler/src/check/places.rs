//! Things that can be assigned: variables, fields, elements and paths through them.

use turmeric_ir::{Expr, ExprKind, Intrinsic, LocalId, Repr, Ty};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::body::{after, discard};
use super::call::Arg;
use super::forms::Special;
use super::members::FieldAt;
use super::operators::Operator;
use crate::budget::STEPS_PER_EXPRESSION;
use crate::checker::{Checker, Res, already_reported, malformed};
use crate::platform::Inferred;
use crate::resolve::{PlaceHead, Target};
use crate::world::DefId;

pub struct Place {
    /// Evaluates, once, whatever the place is reached through.
    pub setup: Vec<Expr>,
    /// Its value. This is cloned, so it must bind no local.
    pub read: Expr,
    pub store: Store,
}

pub enum Store {
    /// `read` can be the target of an `Assign`.
    Direct,
    /// Bind the new value to this local, then run this expression.
    Through(LocalId, Expr),
    /// It cannot be assigned, though a path through an object in it can.
    Refused(Diagnostic),
}

impl Place {
    pub fn direct(setup: Vec<Expr>, read: Expr) -> Self {
        Self { setup, read, store: Store::Direct }
    }

    pub fn into_value(self) -> Expr {
        after(self.setup, self.read)
    }
}

impl Store {
    /// The store that binds a new value to `local` and then runs `write`, unless that was refused.
    pub(crate) fn through(local: LocalId, write: Res<Expr>) -> Self {
        write.map_or_else(Self::Refused, |write| Self::Through(local, write))
    }

    /// Stores `value` in the place that `read` reads.
    pub fn write(self, read: Expr, value: Expr, span: Span) -> Res<Expr> {
        match self {
            Self::Direct => Ok(Expr::assign(read, value, span)),
            Self::Through(local, effect) => {
                Ok(after(vec![Expr::bind(local, value)], discard(effect)))
            }
            Self::Refused(fault) => Err(fault),
        }
    }
}

impl Checker<'_> {
    pub(super) fn set(&mut self, form: Special) -> Res<Expr> {
        let [target, value] = form.args else {
            return Err(malformed(form.span, "(set! place value)"));
        };
        let Place { setup, read, store } = self.place(target)?;
        let value = if read.ty == Ty::NIL { self.infer(value) } else { self.check(value, read.ty) };
        self.suggest_float(target, &value);
        // Anything converts to `nil` by being dropped, which an assignment must not do unnoticed.
        if read.ty == Ty::NIL && value.ty != Ty::NEVER && !self.unify(value.ty, Ty::NIL) {
            let ty = self.show(value.ty);
            return Err(Diagnostic::error(target.span, "this was bound to `nil`, so it can hold nothing else")
                .with_help(format!("give it a type where it is bound, such as `: {ty}` for an object, or use an `Option`")));
        }
        let value = self.platform.assigned_value(self, &setup, &read, value);
        Ok(after(setup, store.write(read, value, form.span)?))
    }

    /// `inc!`, `dec!`, `mul!` and `div!`.
    pub(super) fn update(&mut self, form: Special) -> Res<Expr> {
        let Special { name, args, span, .. } = form;
        let symbol = match name {
            "inc!" => "+",
            "dec!" => "-",
            "mul!" => "*",
            _ => "/",
        };
        let operator = Operator::named(symbol).ok_or_else(|| already_reported(span))?;
        let (place, amount) = match args {
            [target] if matches!(symbol, "+" | "-") => (self.place(target)?, Expr::int(1, span)),
            [target, amount] => (self.place(target)?, self.infer(amount)),
            _ => return Err(malformed(span, &format!("({name} place amount)"))),
        };
        let Place { mut setup, read, store } = place;
        // As in GDScript, the place is read last: computing the amount may change it, or wait.
        let amount = if may_run_code(&amount) { self.hoist(amount, &mut setup) } else { amount };
        let value = self.binary(operator, read.clone(), amount, span)?;
        let value = self.coerce(value, read.ty);
        self.suggest_float(&args[0], &value);
        Ok(after(setup, store.write(read, value, span)?))
    }

    /// A variable that is given a `float` was more likely meant to start as `0.0` than to truncate.
    fn suggest_float(&mut self, target: &Form, value: &Expr) {
        if let (Some(name), Some(fault)) = (target.as_symbol(), self.body.diagnostics.last_mut())
            && fault.span == value.span
            && fault.message == "expected `int`, found `float`"
        {
            fault.help = Some(format!(
                "make `{name}` a `float` where it is bound, as with `0.0`, or convert this: `(as int ...)`"
            ));
        }
    }

    /// The place that a form names. Any other expression is a place that refuses to be assigned.
    pub(crate) fn place(&mut self, form: &Form) -> Res<Place> {
        let place = self.nested(form.span, |ck| ck.try_place(form));
        let place = place.map(|place| self.kept_place(place));
        place.inspect(|place| self.note_expr(form.span, place.read.ty))
    }

    fn try_place(&mut self, form: &Form) -> Res<Place> {
        let span = form.span;
        if let Some(name) = form.as_symbol()
            && let Some(place) = self.named_place(name, span)?
        {
            return Ok(place);
        }
        if let Some((head, args)) = form.as_call() {
            let plain = match self.resolve_place_head(head) {
                PlaceHead::Macro(def) => {
                    return self.expanding(def, form, |ck, expansion| ck.place(expansion))?;
                }
                PlaceHead::Standard(plain) => plain,
                PlaceHead::Function => return Ok(self.no_place(form)),
            };
            match (plain, args) {
                ("->", _) => {
                    let want = super::expr::Want::Infer;
                    return self.place(&self.threaded(Special {
                        name: plain,
                        args,
                        want,
                        span,
                    })?);
                }
                ("at" | "vec-get", [collection, key]) => {
                    return self.element_place(collection, key, span);
                }
                ("deref", [cell]) => {
                    let cell = self.place(cell)?;
                    return self.place_inside(cell, span);
                }
                (".", [base, name]) if let Some(member) = name.as_symbol() => {
                    return self.member_place(base, member, name.span, span);
                }
                (_, [base]) if let Some(member) = plain.strip_prefix('.') => {
                    return self.member_place(base, member.into(), form.children()[0].span, span);
                }
                _ => {}
            }
        }
        Ok(self.no_place(form))
    }

    /// Any expression, as a place that refuses to be assigned.
    fn no_place(&mut self, form: &Form) -> Place {
        let (value, span, mut setup) = (self.infer(form), form.span, vec![]);
        let fault = match value.ty {
            Ty::ERROR => already_reported(span),
            _ => Diagnostic::error(span, "this cannot be assigned").with_help(
                "assign to a `^mut` variable, a field, or an element `(at collection key)`",
            ),
        };
        let read = self.hoist(value, &mut setup);
        Place { setup, read, store: Store::Refused(fault) }
    }

    fn named_place(&mut self, name: Name, span: Span) -> Res<Option<Place>> {
        Ok(Some(match self.resolve_target(name, span)? {
            Target::Local(local) => {
                let bound = self.local(local).span;
                self.note_local(span, bound);
                let store = if self.local(local).mutable {
                    Store::Direct
                } else {
                    immutable(name, span, bound)
                };
                Place { setup: vec![], read: self.read(local, span), store }
            }
            Target::Variable(def) => {
                self.note_def(span, def);
                self.global_place(def, span)?
            }
            Target::Platform(place) => *place,
            Target::Path(path) => self.place(&path)?,
            Target::Value => return Ok(None),
        }))
    }

    pub fn global_place(&mut self, def: DefId, span: Span) -> Res<Place> {
        let global = self.global(def).ok_or_else(|| already_reported(span))?;
        self.note_refined_global(def, global.id);
        self.body.guessed_global = global.guessed.then_some(def).or(self.body.guessed_global);
        let mut setup =
            Vec::from_iter(global.guard.map(|guard| self.call_plain(guard, vec![], span)));
        if let Some(reader) = self.body.def.filter(|_| global.is_stored()) {
            let module = self.world[reader].module;
            self.world[module].reading.reads.entry(reader).or_default().push(def);
        }
        let Some(effect) = global.dynamic else {
            let kind = match &global.constant {
                Some(literal) => ExprKind::Literal(literal.clone()),
                None if global.recomputed => self.call_plain(global.initialiser, vec![], span).kind,
                None => ExprKind::Global(global.id),
            };
            let store = match global.mutable {
                true => Store::Direct,
                false => immutable(self.world[def].name, span, self.world[def].span),
            };
            let ty = self.platform.inferred_type(self, Inferred::Global(def), global.ty);
            return Ok(Place { setup, read: Expr::new(kind, ty, span), store });
        };
        let cell = self.library_type("Vec", &[global.ty], span)?;
        let otherwise = Some(Expr::new(ExprKind::Global(global.id), cell, span).into());
        let kind =
            ExprKind::Perform { effect, name: self.world[def].name, args: vec![], otherwise };
        let cell = self.hoist(Expr::new(kind, cell, span), &mut setup);
        let ty = self.platform.inferred_type(self, Inferred::Global(def), global.ty);
        Ok(self.vector_place(setup, cell, Expr::int(0, span), ty))
    }

    fn vector_place(&mut self, setup: Vec<Expr>, vector: Expr, index: Expr, element: Ty) -> Place {
        let span = vector.span;
        let new = self.temporary(element, false, span);
        let read =
            Expr::intrinsic(Intrinsic::VecGet, vec![vector.clone(), index.clone()], element, span);
        let write = Expr::intrinsic(
            Intrinsic::VecSet,
            vec![vector, index, self.read(new, span)],
            Ty::NIL,
            span,
        );
        Place { setup, read, store: Store::Through(new, write) }
    }

    fn element_place(&mut self, collection: &Form, key: &Form, span: Span) -> Res<Place> {
        let base = self.place(collection)?;
        let ty = self.known(base.read.ty);
        if self.platform.owns(self, ty) {
            return self.platform.element_place(self, base, key, span);
        }
        let Place { mut setup, read, .. } = base;
        let collection = self.hoist(read, &mut setup);
        if let Some(args) = self.library_args(ty, "Vec") {
            let index = self.check(key, Ty::INT);
            let index = self.hoist(index, &mut setup);
            // A vector's type does not tell whether it was written.
            let element = self.platform.inferred_type(self, Inferred::Element, args[0]);
            return Ok(self.vector_place(setup, Expr { span, ..collection }, index, element));
        }
        let key = self.infer(key);
        let mut operands = vec![Arg::Done(collection), Arg::Done(self.hoist(key, &mut setup))];
        let mut read = self.call_library("at", operands.clone(), span)?;
        read.ty = self.platform.inferred_type(self, Inferred::Element, read.ty);
        let new = self.temporary(read.ty, false, span);
        operands.push(Arg::Done(self.read(new, span)));
        let store =
            Store::through(new, self.attempt(|ck| ck.call_library("set-at!", operands, span)));
        Ok(Place { setup, read, store })
    }

    /// `@cell`: what a `ref`, an `rc` or a `&mut` holds. A `&` is only a copy of its value.
    pub(super) fn place_inside(&mut self, cell: Place, span: Span) -> Res<Place> {
        if self.is_borrow(cell.read.ty) {
            return self.borrowed_place(cell, span);
        }
        Ok(match self.cell_field(cell.read.ty) {
            Some(field) => self.field_place(cell, field, span),
            None => {
                let fault = Diagnostic::error(span, "this cannot be changed through `@`")
                    .with_help("borrow it with `&mut`, or share it in a `(ref ...)`");
                Place { store: Store::Refused(fault), ..cell }
            }
        })
    }

    fn member_place(&mut self, base: &Form, name: Name, head: Span, span: Span) -> Res<Place> {
        let mut base = self.place(base)?;
        if self.is_borrow(base.read.ty) {
            base = self.borrowed_place(base, span)?;
        }
        let ty = self.platform.receiver_type(self, base.read.ty, name, head);
        if self.platform.has_members(self, ty) {
            return self.platform.member_place(self, base, name, head, span);
        }
        self.guess_struct(ty, name, head);
        base.read = self.through_cell(base.read, name);
        if self.shallow(base.read.ty) != self.shallow(ty) {
            base.store = Store::Direct;
        }
        let owner = self.shallow(base.read.ty);
        let field =
            self.field_at(&base.read, name, head).filter(|_| self.variant_count(owner) == 1);
        let field = field.ok_or_else(|| self.no_field(owner, name, head))?;
        Ok(self.field_place(base, field, span))
    }

    /// A field of a struct. A value struct is written back to where it came from.
    pub fn field_place(&mut self, base: Place, mut field: FieldAt, span: Span) -> Place {
        let Place { mut setup, read, store } = self.revising(base);
        let owner = self.shallow(read.ty);
        field.ty = self.platform.inferred_type(self, Inferred::Field(owner), field.ty);
        let is_heap = self
            .types
            .as_named(owner)
            .is_some_and(|(id, _)| matches!(self.types.def(id).repr, Repr::Heap(_)));
        if is_heap {
            let object = self.hoist(read, &mut setup);
            return Place::direct(setup, field.of(object, span));
        }
        let store = match store {
            Store::Through(whole, effect) => {
                self.spend(read.size() * STEPS_PER_EXPRESSION);
                let (new, copy) =
                    (self.temporary(field.ty, false, span), self.temporary(owner, true, span));
                let steps = vec![
                    Expr::bind(copy, read.clone()),
                    Expr::assign(field.of(self.read(copy, span), span), self.read(new, span), span),
                    Expr::bind(whole, self.read(copy, span)),
                ];
                Store::Through(new, after(steps, effect))
            }
            unchanged => unchanged,
        };
        Place { setup, read: field.of(read, span), store }
    }
}

/// Whether an expression does more than read and do arithmetic.
fn may_run_code(expr: &Expr) -> bool {
    use Intrinsic::{Add, Convert, Div, Mul, Neg, Sub};
    let mut found = !matches!(
        expr.kind,
        ExprKind::Literal(_)
            | ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Field { .. }
            | ExprKind::State { .. }
            | ExprKind::Intrinsic(Add | Sub | Mul | Div | Neg | Convert, _)
    );
    expr.for_each_child(|child| found = found || may_run_code(child));
    found && ![Ty::NEVER, Ty::ERROR].contains(&expr.ty)
}

fn immutable(name: Name, span: Span, bound: Span) -> Store {
    let fault = Diagnostic::error(span, format!("`{name}` cannot be changed"));
    Store::Refused(
        fault.with_note(bound, "bound here").with_help(format!("bind it as `^mut {name}`")),
    )
}
