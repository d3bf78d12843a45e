//! Types that are not known when code is specialised: rank-2 parameters, existentials, unions.
//!
//! Such code is specialised at an *erased* type. That is `any` or, under constraints, a package:
//! a struct of an `any` and a table of its type's methods.

use std::sync::Arc;

use turmeric_ir::{
    Arm, Callee, Expr, ExprKind, Field, Intrinsic, Pattern, Repr, Ty, TyKind, TypeDef, Variant,
};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::body::after;
use super::call::Arg;
use super::coerce::apply;
use super::expr::Want;
use super::forms::Special;
use super::members::FieldAt;
use crate::budget::STEPS_PER_EXPRESSION;
use crate::checker::{Checker, Res, already_reported, counted, malformed};
use crate::declare::classes::Constraint;
use crate::world::{DefId, ModuleId};

/// What an `(exists ...)` type stands for. It is a struct whose first field is the value.
pub struct Existential {
    /// The classes that the hidden type has, with their superclasses.
    pub classes: Vec<DefId>,
    /// The value's type, with the hidden type `Bound`.
    body: Ty,
    /// In a package, each method of the table with its type, the hidden type `Bound`.
    methods: Vec<(DefId, Ty)>,
}

/// Both readings of a scheme's variables.
#[derive(Clone, Copy)]
struct Erasure<'t> {
    actual: &'t [Ty],
    erased: Ty,
}

/// How many structs and functions inside one another a value may be converted through.
const TRANSPORT_DEPTH: u32 = 8;

impl Existential {
    /// Its classes and their methods.
    pub(crate) fn defs(&self) -> impl Iterator<Item = DefId> {
        self.classes.iter().copied().chain(self.methods.iter().map(|method| method.0))
    }
}

impl Checker<'_> {
    /// Named by position, so that two spellings of one type are equal.
    pub(crate) fn bound_variable(&mut self, index: usize) -> Ty {
        let name = Name::from(&char::from(b'a' + (index % 26) as u8).to_string());
        self.types.intern(TyKind::Bound(index as u32, name))
    }

    fn fill(&mut self, scheme: Ty, mut with: impl FnMut(usize) -> Ty) -> Ty {
        self.types.map_variables(scheme, &mut |types, variable| match types.kind(variable) {
            TyKind::Bound(index, _) => with(*index as usize),
            _ => variable,
        })
    }

    fn fresh_for_bound(&mut self, scheme: Ty) -> Vec<Ty> {
        let mut count = 0;
        self.fill(scheme, |index| {
            count = count.max(index + 1);
            Ty::NIL
        });
        (0..count).map(|_| self.fresh()).collect()
    }

    /// Its erased type is kept as the parameter of an outer function type.
    pub(crate) fn universal_type(&mut self, classes: Vec<DefId>, body: Ty, span: Span) -> Res<Ty> {
        let erased = self.erased_type(classes, span)?;
        if !matches!(self.types.kind(body), TyKind::Fn(..)) {
            return Ok(self.fill(body, |_| erased));
        }
        let both = self.types.function(&[erased], body);
        Ok(self.types.intern(TyKind::Forall(both)))
    }

    fn universal_parts(&mut self, ty: Ty) -> Option<(Ty, Ty)> {
        let ty = self.shallow(ty);
        let TyKind::Forall(both) = self.types.kind(ty) else { return None };
        let TyKind::Fn(erased, body) = self.types.kind(*both) else { return None };
        Some((erased[0], *body))
    }

    fn erased_type(&mut self, classes: Vec<DefId>, span: Span) -> Res<Ty> {
        let hidden = self.bound_variable(0);
        if classes.is_empty() { Ok(Ty::ANY) } else { self.existential_type(classes, hidden, span) }
    }

    pub(crate) fn existential_type(
        &mut self,
        mut classes: Vec<DefId>,
        body: Ty,
        span: Span,
    ) -> Res<Ty> {
        let mut next = 0;
        while let Some(&class) = classes.get(next) {
            for parent in &self.require_class(class, span)?.supers {
                classes.extend((!classes.contains(&parent.class)).then_some(parent.class));
            }
            next += 1;
        }
        let is_package = body == self.bound_variable(0);
        let erased = if is_package { Ty::ANY } else { self.erased_type(classes.clone(), span)? };
        let methods = if is_package { self.method_table(&classes, span)? } else { vec![] };
        let schemes = std::iter::once(body).chain(methods.iter().map(|(_, scheme)| *scheme));
        let fields: Vec<Field> =
            schemes.map(|ty| Field { name: None, ty: self.fill(ty, |_| erased) }).collect();
        if self.types.is_open(fields[0].ty) {
            return Err(Diagnostic::error(
                span,
                "an `exists` type cannot mention other type variables",
            ));
        }
        let bounds: String =
            classes.iter().map(|&class| format!(" ({} a)", self.world[class].name)).collect();
        let name = Name::from(&format!("(exists [a]{bounds} {})", self.types.display(body)));
        let homes = classes.iter().map(|&class| self.world[self.world[class].module].identity);
        let names = methods.iter().map(|&(method, _)| self.world[method].name);
        let key =
            (homes.chain(names).collect(), name, fields.iter().map(|field| field.ty).collect());
        let repr = Repr::Value(vec![Variant { name, fields }]);
        let define = || self.types.define(TypeDef { name, params: vec![], repr });
        // A private copy of a module may be checked while the shared one is in use.
        let id = *self.world.existential_ids.entry(key).or_insert_with(define);
        let is_private = |class: &DefId| {
            let home = self.world.peek(*class).module;
            home != ModuleId::LIBRARY && !self.world.peek_module(home).record.is_published
        };
        let is_shared = !classes.iter().any(is_private);
        let copies = self.world.existentials.entry(id).or_default();
        copies.retain(|copy| copy.classes != classes);
        let at = if is_shared { 0 } else { copies.len() };
        copies.insert(at, Existential { classes, body, methods }.into());
        Ok(self.types.named(id, &[]))
    }

    /// The methods of these classes that can be called without knowing the type.
    fn method_table(&mut self, classes: &[DefId], span: Span) -> Res<Vec<(DefId, Ty)>> {
        let (hidden, mut table) = (self.bound_variable(0), vec![]);
        for &class in classes {
            for &method in &self.require_class(class, span)?.methods {
                let Some(signature) =
                    self.signature(method).filter(|found| found.generics.len() == 1)
                else {
                    continue;
                };
                let signature = signature.map_types(|ty| self.types.substitute(ty, &[hidden]));
                let params: Vec<Ty> = signature.params.iter().map(|param| param.ty).collect();
                if params.contains(&hidden)
                    && signature.types().all(|ty| ty == hidden || !self.types.is_open(ty))
                {
                    table.push((method, self.types.function(&params, signature.result)));
                }
            }
        }
        Ok(table)
    }

    fn existential(&mut self, ty: Ty) -> Option<Arc<Existential>> {
        let ty = self.shallow(ty);
        let copies = self.world.existentials.get(&self.types.as_named(ty)?.0)?;
        let is_own = |copy: &&Arc<Existential>| {
            copy.classes.iter().any(|&class| self.world.peek(class).module == self.world.reader())
        };
        copies.iter().find(is_own).or(copies.first()).cloned()
    }

    fn field_of(&mut self, package: Expr, index: usize) -> Expr {
        let (owner, span) = (self.shallow(package.ty), package.span);
        FieldAt { variant: 0, index: index as u32, ty: self.types.field_types(owner, 0)[index] }
            .of(package, span)
    }

    fn erase(&mut self, value: Expr, erased: Ty) -> Res<Expr> {
        let (actual, span) = (value.ty, value.span);
        let mut fields = vec![apply(Intrinsic::ToAny, value, Ty::ANY)];
        let Some(package) = self.existential(erased) else { return Ok(fields.remove(0)) };
        for &class in &package.classes {
            self.assume_or_require(class, actual, span)?;
        }
        for &(method, scheme) in &package.methods {
            let callee = Callee { id: method.into(), type_args: vec![actual] };
            let function =
                Expr::new(ExprKind::Function(callee), self.fill(scheme, |_| actual), span);
            fields.push(self.transport(
                function,
                scheme,
                Erasure { actual: &[actual], erased: Ty::ANY },
                true,
                0,
            )?);
        }
        Ok(Expr::new(ExprKind::Construct(0, fields), erased, span))
    }

    /// Converts a value of a scheme from its actual reading to its erased one, or back.
    fn transport(
        &mut self,
        value: Expr,
        scheme: Ty,
        how: Erasure,
        erasing: bool,
        depth: u32,
    ) -> Res<Expr> {
        self.spend(4 * STEPS_PER_EXPRESSION);
        self.step(value.span)?;
        let readings =
            [self.fill(scheme, |index| how.actual[index]), self.fill(scheme, |_| how.erased)];
        let [from, to] = if erasing { readings } else { [readings[1], readings[0]] };
        let (span, mut setup) = (value.span, vec![]);
        let is_value = |ck: &Self, id| {
            matches!(ck.types.def(id).repr, Repr::Value(_)) && depth < TRANSPORT_DEPTH
        };
        match (self.types.kind(scheme).clone(), self.types.kind(to).clone()) {
            _ if from == to => Ok(value),
            (TyKind::Bound(..), _) if erasing => self.erase(value, to),
            (TyKind::Bound(..), _) => {
                let inner = if from == Ty::ANY { value } else { self.field_of(value, 0) };
                Ok(apply(Intrinsic::Cast, inner, to))
            }
            (TyKind::Fn(schemes, result), TyKind::Fn(params, _)) => {
                let function = self.hoist(value, &mut setup);
                let wrapper = self.closure(&params, span, |ck, args| {
                    let args = args.into_iter().zip(&*schemes).map(|(arg, &scheme)| ck.transport(arg, scheme, how, !erasing, depth + 1));
                    let kind = ExprKind::CallValue(function.into(), args.collect::<Res<_>>()?);
                    let ty = ck.fill(result, |index| if erasing { how.actual[index] } else { how.erased });
                    ck.transport(Expr::new(kind, ty, span), result, how, erasing, depth + 1)
                })?;
                Ok(after(setup, wrapper))
            }
            (TyKind::Named(id, _), _) if is_value(self, id) && !self.types.is_guarded(scheme) => {
                let mut arms = vec![];
                for variant in 0..self.variant_count(scheme) as u32 {
                    let (mut patterns, mut fields) = (vec![], vec![]);
                    for (ty, scheme) in self.types.field_types(from, variant).into_iter().zip(self.types.field_types(scheme, variant)) {
                        let local = self.temporary(ty, false, span);
                        patterns.push(Pattern::Bind(local));
                        fields.push(self.transport(self.read(local, span), scheme, how, erasing, depth + 1)?);
                    }
                    let body = Expr::new(ExprKind::Construct(variant, fields), to, span);
                    arms.push(Arm { pattern: Pattern::Variant(variant, patterns), guard: None, body });
                }
                Ok(Expr::new(ExprKind::Match(value.into(), arms), to, span))
            }
            _ => Err(Diagnostic::error(span, format!("a `forall` or `exists` variable cannot stand inside `{}`", self.types.display(scheme)))
                .with_help("it may stand alone, in function types, and in structs and sums that do not hold themselves")),
        }
    }

    /// A function that is passed where one for every type is wanted.
    pub(super) fn check_polymorphic(&mut self, form: &Form, ty: Ty) -> Expr {
        let Some((erased, body)) = self.universal_parts(ty) else { return self.infer(form) };
        let instance = self.fill(body, |_| erased);
        let value = self.expr(form, Want::Type(instance));
        if self.universal_parts(value.ty).is_some() {
            return value;
        }
        let erasure = self
            .try_coerce(value, instance)
            .unwrap_or_else(|value| self.erase_monomorphic(value, body, erased));
        apply(Intrinsic::Relabel, erasure, ty)
    }

    /// Upstream lets a function of one type stand for one of every type. Here its arguments are
    /// then checked at each call.
    fn erase_monomorphic(&mut self, function: Expr, scheme: Ty, erased: Ty) -> Expr {
        let (actual, span) = (self.fresh_for_bound(scheme), function.span);
        let instance = self.fill(scheme, |index| actual[index]);
        if !self.unify(function.ty, instance) {
            let fault = self.mismatch(function.ty, scheme, span);
            return self.fail(fault);
        }
        let (wanted, found) = (self.types.display(scheme), self.show(instance));
        self.report(
            Diagnostic::warning(
                "not-generic",
                span,
                format!("this is a `{found}`, not a `{wanted}` for every type"),
            )
            .with_help("make it generic; as it is, a call at another type fails at run time"),
        );
        let erasure =
            self.transport(function, scheme, Erasure { actual: &actual, erased }, true, 0);
        erasure.unwrap_or_else(|fault| self.fail(fault))
    }

    pub(super) fn call_polymorphic(
        &mut self,
        callee: Expr,
        args: Vec<Arg>,
        span: Span,
    ) -> Res<Expr> {
        let (erased, body) =
            self.universal_parts(callee.ty).ok_or_else(|| already_reported(span))?;
        let actual = self.fresh_for_bound(body);
        let function = apply(Intrinsic::Relabel, callee, self.fill(body, |_| erased));
        let function =
            self.transport(function, body, Erasure { actual: &actual, erased }, false, 0)?;
        self.call_value(function, args, Want::Infer, span)
    }

    /// `(pack value (exists ...))`.
    pub(super) fn pack(&mut self, form: Special) -> Res<Expr> {
        let ([value, target], span) = (form.args, form.span) else {
            return Err(malformed(form.span, "(pack value (exists [a] Type))"));
        };
        let ty = self.type_of(target);
        let existential = self.require_existential(ty, target.span)?;
        let actual = self.fresh_for_bound(existential.body);
        let expected = self.fill(existential.body, |index| actual[index]);
        let value = self.check(value, expected);
        if existential.body == self.bound_variable(0) {
            return self.erase(value, ty);
        }
        let erased = self.erased_type(existential.classes.clone(), span)?;
        let field =
            self.transport(value, existential.body, Erasure { actual: &actual, erased }, true, 0)?;
        Ok(Expr::new(ExprKind::Construct(0, vec![field]), ty, span))
    }

    fn require_existential(&mut self, ty: Ty, span: Span) -> Res<Arc<Existential>> {
        self.existential(ty).ok_or_else(|| match ty {
            Ty::ERROR => already_reported(span),
            _ => Diagnostic::error(
                span,
                format!("expected an `exists` type, found `{}`", self.show(ty)),
            ),
        })
    }

    /// `(open package [a value] body...)`.
    pub(super) fn open(&mut self, form: Special) -> Res<Expr> {
        let span = form.span;
        let shape = || malformed(span, "(open package [TypeName value] body...)");
        let [package, names, body @ ..] = form.args else { return Err(shape()) };
        let Some([type_name, name]) = names.as_vector() else { return Err(shape()) };
        let package = self.infer(package);
        let existential = self.require_existential(package.ty, package.span)?;
        let erased = self.erased_type(existential.classes.clone(), span)?;
        let value =
            if self.shallow(package.ty) == erased { package } else { self.field_of(package, 0) };
        let outer = self.body.type_names.len();
        self.body.type_names.push((type_name.as_symbol().ok_or_else(shape)?, erased));
        let opened = self.scoped(span, |ck| {
            let mut items = vec![];
            ck.bind_target(name, false, value, &mut items)?;
            Ok(ck.block_after(items, body, form.want, span))
        });
        self.body.type_names.truncate(outer);
        opened
    }

    /// What a package or a union needs in order to have an instance that dispatches at run time.
    pub(super) fn dispatched_needs(&mut self, wanted: &Constraint) -> Option<Vec<Constraint>> {
        let [subject] = wanted.args[..] else { return None };
        let subject = self.shallow(subject);
        if let TyKind::Union(members) = self.types.kind(subject) {
            return Some(
                members
                    .iter()
                    .map(|&member| Constraint { class: wanted.class, args: vec![member] })
                    .collect(),
            );
        }
        let hidden = self.bound_variable(0);
        let package = self.existential(subject).filter(|found| found.body == hidden)?;
        package.classes.contains(&wanted.class).then(Vec::new)
    }

    /// The function that a method is on a package or a union.
    pub(crate) fn dispatcher(
        &mut self,
        method: DefId,
        type_args: &[Ty],
        span: Span,
    ) -> Res<Option<DefId>> {
        let (subject, name) = (type_args[0], self.world[method].name);
        let package = self.existential(subject);
        if package.is_none() && !matches!(self.types.kind(subject), TyKind::Union(_)) {
            return Ok(None);
        }
        let general = self.signature(method).ok_or_else(|| already_reported(span))?;
        let is_subject = |ck: &Self, ty| matches!(ck.types.kind(ty), TyKind::Param(0, _));
        let receivers: Vec<usize> = (0..general.params.len())
            .filter(|&at| is_subject(self, general.params[at].ty))
            .collect();
        let returns_subject = is_subject(self, general.result);
        let slot = package
            .as_ref()
            .and_then(|found| found.methods.iter().position(|(known, _)| *known == method));
        if if package.is_some() { slot.is_none() } else { receivers.len() != 1 } {
            let message = format!(
                "`{name}` cannot be chosen at run time for `{}`",
                self.types.display(subject)
            );
            let has = counted(receivers.len(), "parameter");
            return Err(Diagnostic::error(span, message).with_help(format!(
                "it has {has} of that type; take the value out with `match` first"
            )));
        }
        let signature = general.map_types(|ty| self.types.substitute(ty, type_args));
        Ok(Some(self.make_function(self.body.module, name, span, |ck| {
            let params: Vec<_> =
                signature.params.iter().map(|param| ck.temporary(param.ty, false, span)).collect();
            let args: Vec<Expr> = params.iter().map(|&param| ck.read(param, span)).collect();
            let body = match slot {
                Some(slot) => {
                    ck.call_through_table(slot, args, &receivers, returns_subject, span)?
                }
                None => ck.call_each_member(method, args, receivers[0], signature.result, span)?,
            };
            Ok((params, body))
        })))
    }

    fn call_through_table(
        &mut self,
        slot: usize,
        mut args: Vec<Expr>,
        receivers: &[usize],
        repack: bool,
        span: Span,
    ) -> Res<Expr> {
        let package = args[receivers[0]].clone();
        for &at in receivers {
            args[at] = self.field_of(args[at].clone(), 0);
        }
        let function = self.field_of(package.clone(), slot + 1);
        let call = self.call_value(
            function,
            args.into_iter().map(Arg::Done).collect(),
            Want::Infer,
            span,
        )?;
        if !repack {
            return Ok(call);
        }
        let table = 1..self.types.field_types(package.ty, 0).len();
        let fields =
            std::iter::once(call).chain(table.map(|index| self.field_of(package.clone(), index)));
        Ok(Expr::new(ExprKind::Construct(0, fields.collect()), package.ty, span))
    }

    fn call_each_member(
        &mut self,
        method: DefId,
        args: Vec<Expr>,
        receiver: usize,
        result: Ty,
        span: Span,
    ) -> Res<Expr> {
        let (subject, mut arms) = (args[receiver].clone(), vec![]);
        for member in self.types.kind(subject.ty).clone().children() {
            let local = self.temporary(member, false, span);
            let mut args: Vec<Arg> = args.iter().cloned().map(Arg::Done).collect();
            args[receiver] = Arg::Done(self.read(local, span));
            let call = self.call_def(method, args, Want::Type(result), span)?;
            let pattern = Pattern::Holds(member, Pattern::Bind(local).into());
            arms.push(Arm { pattern, guard: None, body: self.coerce(call, result) });
        }
        Ok(Expr::new(ExprKind::Match(subject.into(), arms), result, span))
    }
}
