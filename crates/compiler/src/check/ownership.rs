//! `Drop`: running it once for each value, when the last holder lets go.
//!
//! Any value can be copied, so no variable is known to be its owner. Instead a type with a `Drop`
//! instance is *guarded*: each value that is made gets a counted guard, which its copies share and
//! whose release runs `drop`. Calling `drop` spends the guard. `std/ownership.tur` has the steps.

use turmeric_ir::{Expr, ExprKind, Local, LocalId, Repr, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Span};

use super::body::after;
use super::call::Arg;
use super::places::Place;
use crate::checker::{Checker, Res};
use crate::declare::classes::Constraint;
use crate::declare::top_level::named_parts;
use crate::declare::type_syntax::type_name;
use crate::world::{DefId, DefKind, ModuleId, Namespace};

impl Checker<'_> {
    /// Whether a type's own module gives it an instance of `Drop`. That decides its layout, so it
    /// is read from the instance's text, before the type exists.
    pub(crate) fn has_own_drop(&mut self, data: DefId) -> bool {
        self.own_drop(data).is_some()
    }

    fn own_drop(&mut self, data: DefId) -> Option<Form> {
        let module = self.world[data].module;
        let instances = self.declared_instances("Drop".into(), module);
        self.spend(instances.len());
        self.as_seen_from(module, |ck| {
            let is_for_data = |&instance: &DefId| {
                let instance = &ck.world[instance];
                let head = named_parts(&instance.form).ok()?.2.first()?.children().first()?;
                let name = type_name(head).or_else(|| type_name(head.children().first()?))?;
                let class = ck.lookup(Namespace::Class, instance.name)?;
                (ck.is_library(class, "Drop") && ck.lookup(Namespace::Type, name) == Some(data))
                    .then(|| instance.form.clone())
            };
            instances.iter().find_map(is_for_data)
        })
    }

    pub(crate) fn warn_of_unowned_drop(&mut self, head: &Constraint, span: Span) {
        let ty = head.args[0];
        if self.is_library(head.class, "Drop") && ty != Ty::ERROR && !self.types.is_guarded(ty) {
            let message =
                format!("this `drop` of `{}` runs only where it is called", self.show(ty));
            self.report(Diagnostic::warning(span, message).with_help(
                "for it to run by itself, define the type and this instance in one file",
            ));
        }
    }

    fn is_guarded(&mut self, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        self.types.is_guarded(ty)
    }

    fn ownership_step<const N: usize>(&mut self, name: &str, args: [Expr; N], span: Span) -> Expr {
        let step = self.call_library(name, args.map(Arg::Done).into(), span);
        step.unwrap_or_else(|fault| self.fail(fault))
    }

    /// A value that has just been made, with a guard if its type takes one.
    pub(super) fn owned(&mut self, value: Expr) -> Expr {
        let span = value.span;
        if self.is_guarded(value.ty) { self.ownership_step("own", [value], span) } else { value }
    }

    /// A changed copy, which is dropped in place of its original.
    pub(super) fn in_place_of(&mut self, copy: Expr, original: Expr) -> Expr {
        let span = copy.span;
        match self.is_guarded(copy.ty) {
            true => self.ownership_step("succeed", [copy, original], span),
            false => copy,
        }
    }

    /// The same place. If it is a field of a guarded struct, `drop` will see what is stored there.
    /// If it is inside an `rc`, that must still have an owner.
    pub(super) fn owned_place(&mut self, mut place: Place) -> Place {
        let (mut part, span) = (&place.read, place.read.span);
        while let ExprKind::Field { base, .. } = &part.kind {
            if self.body.module != ModuleId::LIBRARY && self.library_args(base.ty, "rc").is_some() {
                place.setup.push(self.ownership_step("rc-read", [(**base).clone()], span));
            }
            part = base;
        }
        let ExprKind::Field { base, .. } = &place.read.kind else { return place };
        let ty = self.shallow(base.ty);
        if !self.is_guarded(ty) || self.is_heap(ty) {
            return place;
        }
        let refresh = self.ownership_step("refresh", [(**base).clone()], span);
        self.followed_by(place, refresh)
    }

    /// A read from a value that nothing else may hold, which must not be dropped before it.
    pub(super) fn while_held(&mut self, value: Expr, read: impl FnOnce(Expr) -> Expr) -> Expr {
        let is_place = matches!(
            value.kind,
            ExprKind::Local(_)
                | ExprKind::Global(_)
                | ExprKind::Field { .. }
                | ExprKind::State { .. }
        );
        if is_place || !self.is_guarded(value.ty) {
            return read(value);
        }
        let (held, span) = (self.temporary(value.ty, false, value.span), value.span);
        self.body.locals[held.0 as usize].name = Local::HELD.into();
        after(vec![Expr::bind(held, value)], read(self.read(held, span)))
    }

    /// If `drop` ends by handing its value to this function, calling the function gives the value
    /// up as well. Gives the step that keeps the guard from doing so again.
    pub(crate) fn disarming(&mut self, def: DefId, params: &[LocalId], result: Ty) -> Option<Expr> {
        let (&[param], DefKind::Function) = (params, self.world[def].kind) else { return None };
        let (ty, span) = (self.shallow(self.local(param).ty), self.local(param).span);
        if !self.types.is_guarded(ty) || self.shallow(result) != Ty::NIL {
            return None;
        }
        let data = self.data_of(ty)?.0;
        let instance = self.own_drop(data)?;
        let (callee, [_]) = instance.children().last()?.children().last()?.as_call()? else {
            return None;
        };
        let callee = self
            .as_seen_from(self.world[data].module, |ck| ck.lookup_own(Namespace::Value, callee));
        let mut written =
            self.world[def].form.children().iter().filter_map(Form::as_vector).flatten();
        let borrows = written.any(|part| part.is_symbol("^borrow"));
        (callee == Some(def) && !borrows)
            .then(|| self.ownership_step("disarm", [self.read(param, span)], span))
    }

    /// Whether a value may hold one whose `drop` a script has written.
    pub(super) fn holds_dropped(&mut self, ty: Ty) -> bool {
        let shelves = self.world.instances.get(&"Drop".into());
        if shelves.is_none_or(|shelves| shelves.keys().all(|&module| module == ModuleId::LIBRARY)) {
            return false;
        }
        let ty = self.resolve(ty);
        let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(ty) = pending.pop() {
            self.spend(1);
            let TyKind::Named(id, args) = self.types.kind(ty) else { continue };
            pending.extend(args.iter().filter(|&&arg| seen.insert(arg)));
            let is_own = self
                .world
                .data_def(*id)
                .is_some_and(|def| self.world[def].module != ModuleId::LIBRARY);
            if is_own && self.types.is_guarded(ty) {
                return true;
            }
            let def = self.types.def(*id);
            let base = if let Repr::Opaque(base) = def.repr { Some(base) } else { None };
            let fields = def.variants().iter().flat_map(|variant| &variant.fields);
            pending.extend(fields.map(|field| field.ty).chain(base).filter(|&ty| seen.insert(ty)));
        }
        false
    }

    /// Follows each variable that may hold a guard with a `defer` that uses it. Its value then
    /// goes at the end of its scope, newest first and in turn with the other `defer`s.
    pub(crate) fn hold_owners(&mut self, expr: &mut Expr) {
        expr.for_each_child_mut(|child| self.hold_owners(child));
        let ExprKind::Block(items) = &mut expr.kind else { return };
        for index in (0..items.len()).rev() {
            let ExprKind::Let(local, _) = items[index].kind else { continue };
            let Local { name, ty, span, .. } = *self.local(local);
            if !name.is_empty() && self.body.module != ModuleId::LIBRARY && self.holds_dropped(ty) {
                let mut hold = self.ownership_step("hold", [self.read(local, span)], span);
                self.settle_tree(&mut hold);
                items.insert(index + 1, Expr::new(ExprKind::Defer(hold.into()), Ty::NIL, span));
            }
        }
    }

    /// `drop` and `clone` of a guarded type are the library's, which reach the instance's own
    /// through the class `Unguarded`.
    pub(crate) fn resolve_owning_method(
        &mut self,
        method: DefId,
        type_args: &[Ty],
        span: Span,
    ) -> Res<Option<(DefId, Vec<Ty>)>> {
        let (&[ty], ModuleId::LIBRARY) = (type_args, self.world[method].module) else {
            return Ok(None);
        };
        let (class, own) = match self.world[method].name.as_str() {
            name @ ("drop" | "clone") if self.types.is_guarded(ty) => {
                let wrapper =
                    self.library_def(Namespace::Value, &format!("{name}-guarded"), span)?;
                return Ok(Some((wrapper, vec![ty])));
            }
            "drop-unguarded" => ("Drop", "drop"),
            "clone-unguarded" => ("Clone", "clone"),
            _ => return Ok(None),
        };
        // An instance may be for only some of a generic type's arguments.
        let class = self.library_def(Namespace::Class, class, span)?;
        if !self.has_instance(class, ty, span) {
            return Ok(None);
        }
        let own = self.library_def(Namespace::Method, own, span)?;
        self.resolve_in_instance(own, type_args, span).map(Some)
    }
}
