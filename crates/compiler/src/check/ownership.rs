//! `Drop`: running it once for each value, when the last holder lets go.
//!
//! Any value can be copied, so no variable is known to be its owner. Instead a type with a `Drop`
//! instance is *guarded*: each value that is made gets a counted guard, which its copies share and
//! whose release runs `drop`. A changed copy has a guard of its own, and only the last of those to
//! go runs it. Calling `drop` cancels them all. `std/ownership.tur` has the steps.

use turmeric_ir::{Expr, ExprKind, Local, LocalId, Repr, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::body::after;
use super::call::Arg;
use super::early_drops::is_stored;
use super::places::{Place, Store};
use crate::checker::{Checker, Res};
use crate::declare::classes::Constraint;
use crate::declare::top_level::named_parts;
use crate::declare::type_syntax::type_name;
use crate::world::{DefId, DefKind, ModuleId, Namespace};

/// A variable of a block that may hold a guard.
struct Owner {
    /// Where in the block it is bound.
    index: usize,
    local: LocalId,
    /// The earlier owners that it may be a changed copy of.
    sources: Vec<usize>,
    /// Holds the newest copy of this one until this one has gone, so that `drop` sees the newest
    /// of the copies that end together.
    keeper: Option<LocalId>,
}

/// The function that a method ends by passing its parameter to, and whether it does nothing else.
fn last_call(method: &Form) -> Option<(Name, bool)> {
    let parts = method.children();
    let (callee, [argument]) = parts.last()?.as_call()? else { return None };
    let params = parts.iter().find_map(Form::as_vector)?;
    let passes = params.iter().any(|param| param.as_symbol() == argument.as_symbol());
    let calls = parts.iter().filter(|part| part.as_list().is_some()).count();
    (passes && argument.as_symbol().is_some()).then_some((callee, calls == 1))
}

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
            self.report(Diagnostic::warning("manual-drop", span, message).with_help(
                "for it to run by itself, define the type and this instance in one file",
            ));
        }
    }

    pub fn is_guarded(&mut self, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        self.types.is_guarded(ty)
    }

    /// Whether a type is guarded for a `drop` that a script has written.
    pub(super) fn has_written_drop(&mut self, ty: Ty) -> bool {
        let ty = self.shallow(ty);
        self.types.is_guarded(ty)
            && self.data_of(ty).is_some_and(|data| self.world[data.0].module != ModuleId::LIBRARY)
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

    /// A changed copy, which is dropped in place of its original if it is held for longer.
    pub(super) fn in_place_of(&mut self, copy: Expr, original: Expr) -> Expr {
        let span = copy.span;
        match self.is_guarded(copy.ty) {
            true => self.ownership_step("succeed", [copy, original], span),
            false => copy,
        }
    }

    /// A value whose fields have been changed, with a guard that knows of that if it needs one.
    pub fn revised(&mut self, value: Expr) -> Option<Expr> {
        let (ty, span) = (self.shallow(value.ty), value.span);
        (self.is_guarded(ty) && !self.is_heap(ty))
            .then(|| self.ownership_step("revise", [value], span))
    }

    /// The place of a struct whose field is to be assigned, such that `drop` will see the change.
    pub(super) fn revising(&mut self, place: Place) -> Place {
        if !self.is_guarded(place.read.ty) {
            return place;
        }
        let (new, span) = (self.temporary(place.read.ty, false, place.read.span), place.read.span);
        let Some(revised) = self.revised(self.read(new, span)) else { return place };
        let store = Store::through(new, place.store.write(place.read.clone(), revised, span));
        Place { store, ..place }
    }

    /// The same place. If it is inside an `rc`, that must still have an owner.
    pub(super) fn owned_place(&mut self, mut place: Place) -> Place {
        let (mut part, span) = (&place.read, place.read.span);
        while let ExprKind::Field { base, .. } = &part.kind {
            if self.body.module != ModuleId::LIBRARY && self.library_args(base.ty, "rc").is_some() {
                place.setup.push(self.ownership_step("rc-read", [(**base).clone()], span));
            }
            part = base;
        }
        place
    }

    /// A read from a value that nothing else may hold, which must not be dropped before it.
    pub(super) fn while_held(&mut self, value: Expr, read: impl FnOnce(Expr) -> Expr) -> Expr {
        if is_stored(&value) || !self.is_guarded(value.ty) {
            return read(value);
        }
        self.warn_of_dropped_holder(&value);
        let (held, span) = (self.temporary(value.ty, false, value.span), value.span);
        self.body.locals[held.0 as usize].name = Local::HELD.into();
        after(vec![Expr::bind(held, value)], read(self.read(held, span)))
    }

    /// Gives the step by which a function that is `drop` under another name cancels the guard.
    pub(crate) fn disarming(&mut self, def: DefId, params: &[LocalId], result: Ty) -> Option<Expr> {
        let &[param] = params else { return None };
        let (ty, span) = (self.shallow(self.local(param).ty), self.local(param).span);
        (self.shallow(result) == Ty::NIL && self.gives_up(def, ty))
            .then(|| self.ownership_step("disarm", [self.read(param, span)], span))
    }

    /// Whether a call of this function is as good as a call of `drop`: `drop` does nothing else. A
    /// type that upstream moves into the functions it is passed to may do more beforehand.
    pub(super) fn gives_up(&mut self, def: DefId, ty: Ty) -> bool {
        let is_function = self.world[def].kind == DefKind::Function;
        let Some(data) = (is_function && self.is_guarded(ty)).then(|| self.data_of(ty)).flatten()
        else {
            return false;
        };
        let data = data.0;
        let Some(instance) = self.own_drop(data) else { return false };
        let Some((callee, is_alone)) = instance.children().last().and_then(last_call) else {
            return false;
        };
        let callee = self
            .as_seen_from(self.world[data].module, |ck| ck.lookup_own(Namespace::Value, callee));
        let moves = self.world[data].form.children().iter().any(|part| {
            ["affine", "linear", "move"]
                .iter()
                .any(|mark| part.is_keyword(mark) || part.is_symbol(&format!("^{mark}")))
        });
        let mut written =
            self.world[def].form.children().iter().filter_map(Form::as_vector).flatten();
        callee == Some(def) && (is_alone || moves) && !written.any(|part| part.is_symbol("^borrow"))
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
        if self.body.module == ModuleId::LIBRARY {
            return;
        }
        expr.for_each_child_mut(|child| self.hold_owners(child));
        self.warn_of_early_drop(expr);
        let ExprKind::Block(items) = &mut expr.kind else { return };
        let mut owners: Vec<Owner> = vec![];
        for (index, item) in items.iter().enumerate() {
            let ExprKind::Let(local, value) = &item.kind else { continue };
            let Local { name, ty, .. } = *self.local(*local);
            if !name.is_empty() && self.holds_dropped(ty) {
                let sources = self.sources_among(&owners, value, ty);
                owners.push(Owner { index, local: *local, sources, keeper: None });
            }
        }
        while let Some(owner) = owners.pop() {
            let span = self.local(owner.local).span;
            let mut steps = vec![];
            for &source in &owner.sources {
                let Owner { local, keeper, .. } = &mut owners[source];
                let keeper = *keeper.get_or_insert_with(|| {
                    let ty = self.library_type("Vec", &[self.local(*local).ty], span);
                    self.temporary(ty.unwrap_or(Ty::ERROR), false, span)
                });
                let operands = [owner.local, *local, keeper].map(|local| self.read(local, span));
                steps.push(self.ownership_step("outlast", operands, span));
            }
            items.insert(owner.index + 1, self.holding(owner.local, steps, span));
            if let Some(keeper) = owner.keeper {
                let mut empty = self.ownership_step("keeper", [], span);
                self.unify(empty.ty, self.local(keeper).ty);
                self.settle_tree(&mut empty);
                let opening = [Expr::bind(keeper, empty), self.holding(keeper, vec![], span)];
                items.splice(owner.index..owner.index, opening);
            }
        }
    }

    fn holding(&mut self, local: LocalId, steps: Vec<Expr>, span: Span) -> Expr {
        let mut hold = after(steps, self.ownership_step("hold", [self.read(local, span)], span));
        self.settle_tree(&mut hold);
        Expr::new(ExprKind::Defer(hold.into()), Ty::NIL, span)
    }

    /// The earlier variables of which a value may be a changed copy, directly or by way of others.
    fn sources_among(&mut self, owners: &[Owner], value: &Expr, ty: Ty) -> Vec<usize> {
        let (ty, mut sources, mut pending) = (self.resolve(ty), vec![], vec![value]);
        while let Some(part) = pending.pop().filter(|_| self.types.is_guarded(ty)) {
            part.for_each_child(|child| pending.push(child));
            if let ExprKind::Local(local) = part.kind
                && self.resolve(part.ty) == ty
                && let Some(source) = owners.iter().position(|owner| owner.local == local)
            {
                self.spend(owners.len());
                sources.extend(owners[source].sources.iter().chain([&source]));
            }
        }
        sources.sort_unstable();
        sources.dedup();
        sources
    }

    /// `drop` and `clone` of a guarded type are the library's, which reach the instance's own
    /// through the class `Unguarded`. A map reaches its keys' `eq?` in the same way.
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
            "drop" if let Some(args) = self.library_args(ty, "rc") => {
                let by_hand = self.library_def(Namespace::Value, "rc/drop", span)?;
                return Ok(Some((by_hand, args.to_vec())));
            }
            name @ ("drop" | "clone") if self.types.is_guarded(ty) => {
                let wrapper =
                    self.library_def(Namespace::Value, &format!("{name}-guarded"), span)?;
                return Ok(Some((wrapper, vec![ty])));
            }
            "drop-unguarded" => ("Drop", "drop"),
            "clone-unguarded" => ("Clone", "clone"),
            "same-key?" => ("Eq", "eq?"),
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
