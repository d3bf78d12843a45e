//! Proving that the instances a body needs exist. Which one runs is decided in specialising.

use std::sync::Arc;

use turmeric_ir::{Ty, TyKind};
use turmeric_syntax::{Diagnostic, Span};

use crate::budget::STEPS_PER_EXPRESSION;
use crate::checker::Checker;
use crate::declare::classes::{Class, Constraint};
use crate::declare::instances::Instance;
use crate::limits;
use crate::platform::Coverage;
use crate::world::ModuleId;

#[derive(Clone)]
pub(crate) struct Obligation {
    pub constraint: Constraint,
    span: Span,
    /// How many instances led to this one.
    depth: u32,
}

impl Checker<'_> {
    pub(crate) fn oblige(&mut self, constraint: Constraint, span: Span) {
        self.body.obligations.push(Obligation { constraint, span, depth: 0 });
    }

    pub(crate) fn substitute_constraint(
        &mut self,
        constraint: &Constraint,
        args: &[Ty],
    ) -> Constraint {
        let args = constraint.args.iter().map(|&arg| self.types.substitute(arg, args)).collect();
        Constraint { class: constraint.class, args }
    }

    /// Discharges the obligations whose types are known well enough.
    pub(crate) fn solve_pending(&mut self) {
        let mut progressed = !self.body.obligations.is_empty();
        while std::mem::take(&mut progressed) {
            for obligation in std::mem::take(&mut self.body.obligations) {
                if self.solve(&obligation, false) {
                    progressed = true;
                } else {
                    self.body.obligations.push(obligation);
                }
            }
        }
    }

    /// Discharges every obligation, taking `int` for a type that nothing has decided.
    pub(crate) fn finish_obligations(&mut self) {
        self.solve_pending();
        while !self.body.obligations.is_empty() {
            // The script's own classes choose first: the library's would all settle for `int`.
            let mut waiting = std::mem::take(&mut self.body.obligations);
            waiting
                .sort_by_key(|next| self.world[next.constraint.class].module == ModuleId::LIBRARY);
            for obligation in waiting {
                self.solve(&obligation, true);
            }
        }
    }

    fn solve(&mut self, obligation: &Obligation, last_chance: bool) -> bool {
        let Obligation { constraint: wanted, span, depth } = obligation;
        self.spend(STEPS_PER_EXPRESSION);
        if self.step(*span).is_err() {
            return true;
        }
        if self.is_data_class(wanted.class) {
            let is_known = last_chance || !self.has_unknowns(wanted.args[0]);
            if is_known {
                self.require_storable(wanted.class, wanted.args[0], *span);
            }
            return is_known;
        }
        let is_universal = self.is_inspect(wanted.class)
            || self.platform.coverage(self, wanted.class) == Coverage::EveryType;
        let Some(class) = self.class(wanted.class).filter(|_| !is_universal) else {
            return true;
        };
        let inputs: Vec<Ty> = class.inputs(&wanted.args).map(|arg| self.resolve(arg)).collect();
        if inputs.contains(&Ty::ERROR) || inputs.contains(&Ty::NEVER) {
            self.give_up_on(wanted);
            return true;
        }
        if inputs.iter().all(|&input| self.is_unknown(input)) && !last_chance {
            return false;
        }
        if !self.is_unknown(inputs[0]) && self.is_given(wanted) {
            return true;
        }
        let undecided = inputs.iter().any(|&input| self.has_unknowns(input));
        if undecided && self.matching_instances(wanted, &class).len() > 1 {
            if !last_chance {
                return false;
            }
            if inputs.iter().any(|&input| self.is_unknown(input)) && !self.break_tie(wanted, &class)
            {
                let name = self.world[wanted.class].name;
                self.report(
                    Diagnostic::error(
                        *span,
                        format!("cannot tell which instance of `{name}` is meant"),
                    )
                    .with_help("state the type: `(:: expression Type)`"),
                );
                self.give_up_on(wanted);
                return true;
            }
            for &input in &inputs {
                self.settle(input);
            }
        }
        let needs = match self.choose_instance(wanted, &class) {
            Some((instance, variables)) => {
                let needs = instance.constraints.iter();
                Some(needs.map(|needed| self.substitute_constraint(needed, &variables)).collect())
            }
            None => {
                self.dispatched_needs(wanted).or_else(|| self.platform.instance_needs(self, wanted))
            }
        };
        match needs {
            Some(_)
                if *depth >= limits::INSTANCE_DEPTH
                    || inputs.iter().any(|&input| self.check_size(input, *span).is_err()) =>
            {
                let message = format!(
                    "the instances for `{}` need each other more than {} deep",
                    self.world[wanted.class].name,
                    limits::INSTANCE_DEPTH
                );
                let fault = self.halt(Diagnostic::error(*span, message));
                self.report(fault);
            }
            Some(needs) => {
                let need = |constraint| Obligation { constraint, span: *span, depth: depth + 1 };
                self.body.obligations.extend(needs.into_iter().map(need));
            }
            None => {
                let fault = self.no_instance(wanted, *span);
                self.report(fault);
                self.give_up_on(wanted);
            }
        }
        true
    }

    /// Chooses for a type that nothing has decided: the one instance that fits the determined
    /// types, or else the one for `int`.
    fn break_tie(&mut self, wanted: &Constraint, class: &Class) -> bool {
        let commit = |ck: &mut Self, instance: &Instance| {
            let (_, head) = ck.instantiate_head(instance);
            ck.unify_all(head.args.into_iter().zip(wanted.args.iter().copied()))
        };
        let mut fitting = self.matching_instances(wanted, class);
        fitting.retain(|instance| self.hypothetically(|ck| commit(ck, instance)));
        let unknown: Vec<bool> =
            class.inputs(&wanted.args).map(|arg| self.is_unknown(arg)).collect();
        let is_default = |instance: &&Arc<Instance>| {
            class
                .inputs(&instance.head.args)
                .zip(&unknown)
                .all(|(arg, &unknown)| !unknown || arg == Ty::INT)
        };
        let chosen =
            if let [only] = &fitting[..] { Some(only) } else { fitting.iter().find(is_default) };
        chosen.is_some_and(|instance| commit(self, instance))
    }

    /// Keeps the types that an instance would have decided from causing further errors.
    fn give_up_on(&mut self, wanted: &Constraint) {
        for &arg in &wanted.args {
            self.unify(arg, Ty::ERROR);
        }
    }

    /// Whether the signature promises this instance, itself or as a superclass.
    fn is_given(&mut self, wanted: &Constraint) -> bool {
        let mut givens = self.body.givens.clone();
        while let Some(given) = givens.pop().filter(|_| !self.is_halted()) {
            self.spend(2);
            let pairs = given.args.iter().copied().zip(wanted.args.iter().copied());
            if given.class == wanted.class && self.unify_all(pairs) {
                return true;
            }
            for parent in self.class(given.class).iter().flat_map(|class| &class.supers) {
                givens.push(self.substitute_constraint(parent, &given.args));
            }
        }
        false
    }

    fn matching_instances(&mut self, wanted: &Constraint, class: &Class) -> Vec<Arc<Instance>> {
        let subject = self.shallow(wanted.args[0]);
        let mut instances = self.instances_for(wanted.class, subject);
        instances.retain(|(_, instance)| {
            let head = instance.head.args[0];
            let may_match = match (self.types.kind(head), self.types.kind(subject)) {
                (TyKind::Named(x, _), TyKind::Named(y, _)) => x == y,
                (_, TyKind::Infer(_)) => true,
                (TyKind::Named(..) | TyKind::Fn(..), _) if !self.types.is_open(subject) => {
                    std::mem::discriminant(self.types.kind(head))
                        == std::mem::discriminant(self.types.kind(subject))
                }
                _ => head == subject || self.types.is_open(head),
            };
            may_match
                && self.hypothetically(|ck| {
                    let (_, head) = ck.instantiate_head(instance);
                    ck.unify_all(class.inputs(&head.args).zip(class.inputs(&wanted.args)))
                })
        });
        instances.into_iter().map(|(_, instance)| instance).collect()
    }

    fn instantiate_head(&mut self, instance: &Instance) -> (Vec<Ty>, Constraint) {
        let variables: Vec<Ty> = instance.generics.iter().map(|_| self.fresh()).collect();
        let head = self.substitute_constraint(&instance.head, &variables);
        (variables, head)
    }

    /// Commits to the most specific instance that fits, and gives its type arguments.
    pub(crate) fn choose_instance(
        &mut self,
        wanted: &Constraint,
        class: &Class,
    ) -> Option<(Arc<Instance>, Vec<Ty>)> {
        let mut ranked = self.matching_instances(wanted, class);
        let generality = |instance: &Arc<Instance>| {
            let size: u32 = class.inputs(&instance.head.args).map(|arg| self.types.size(arg)).sum();
            instance.generics.len() as i64 - i64::from(size)
        };
        ranked.sort_by_key(generality);
        let instance = ranked.into_iter().next()?;
        let (variables, head) = self.instantiate_head(&instance);
        let pairs = head.args.into_iter().zip(wanted.args.iter().copied());
        self.unify_all(pairs).then_some((instance, variables))
    }

    /// Whether a class has an instance whose first type is this one.
    pub fn has_instance(&mut self, class: crate::world::DefId, ty: Ty, span: Span) -> bool {
        self.hypothetically(|ck| {
            let waiting = std::mem::take(&mut ck.body.obligations);
            let found = ck.attempt(|ck| ck.assume_or_require(class, ty, span)).is_ok();
            ck.body.obligations = waiting;
            found
        })
    }

    pub(crate) fn show_constraint(&mut self, constraint: &Constraint) -> String {
        let written = self.class(constraint.class).map_or(1, |class| class.written);
        let args: Vec<String> =
            constraint.args[..written].iter().map(|&arg| self.show(arg)).collect();
        format!("({} {})", self.world[constraint.class].name, args.join(" "))
    }

    pub(crate) fn no_instance(&mut self, wanted: &Constraint, span: Span) -> Diagnostic {
        let subject = self.shallow(wanted.args[0]);
        let (class, shown) = (self.world[wanted.class].name, self.show(subject));
        let built_in = self.world[wanted.class].module == ModuleId::LIBRARY;
        let lack = match class.as_str() {
            "Show" if built_in => format!("`{shown}` cannot be shown as text: it"),
            "Eq" | "Ord" if built_in => format!("`{shown}` cannot be compared: it"),
            "Num" if built_in => format!("`{shown}` has no arithmetic: it"),
            "Iterable" if built_in => format!("`{shown}` cannot be looped over: it"),
            "Hash" if built_in => format!("`{shown}` cannot be a key: it"),
            "Indexed" if built_in => format!("`{shown}` cannot be read with `at`: it"),
            "Assignable" if built_in => format!("`{shown}` cannot be changed in place: it"),
            _ => format!("`{shown}`"),
        };
        let is_own = self
            .data_of(subject)
            .is_some_and(|(def, _)| self.world[def].module != ModuleId::LIBRARY);
        let is_persistent = self.library_args(subject, "Map").is_some();
        let constraint = self.show_constraint(wanted);
        let head = constraint[1..constraint.len() - 1].split_once(' ').unwrap_or_default().1;
        let help = match self.types.kind(subject) {
            _ if is_persistent && class == "Assignable" => {
                "make a changed map with `map-assoc`, or use a `MutableMap`".into()
            }
            TyKind::Str if built_in && class == "Indexed" => {
                "take a part with `string/substring` or `string/characters`".into()
            }
            TyKind::Param(..) => format!("require it in the signature, as in `[^{class} {shown}]`"),
            TyKind::Any => "take the value out first, with `cast` or `match`".into(),
            TyKind::Nil => "this expression has no value".into(),
            TyKind::Fn(..) => "this is a function; is an argument missing?".into(),
            _ if built_in && is_own && matches!(class.as_str(), "Show" | "Eq" | "Ord" | "Hash") => {
                format!("add `(derive {} {class})`", self.types.short_name(subject))
            }
            _ => format!("add `(definstance {class} [{head}] ...)`"),
        };
        let several =
            self.class(wanted.class).is_some_and(|class| class.inputs(&wanted.args).count() > 1);
        let name = if several { &constraint } else { class.as_str() };
        Diagnostic::error(span, format!("{lack} has no instance of `{name}`")).with_help(help)
    }
}
