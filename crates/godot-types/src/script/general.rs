//! The general version of a function, for arguments that are not the `int`s it was inferred to take.
//!
//! An unannotated parameter that is only compared or divided comes out as an `int`, which is fast,
//! and is what upstream does. But the engine may pass a float, and GDScript would compute with that.
//! So such a function is checked a second time with Variants for those parameters. The engine, and
//! any call that has a Variant to pass, enter by a function that looks at the arguments and chooses.

pub(crate) mod guesses;

use easy_ext::ext;
use turmeric_compiler::check::binding::panic;
use turmeric_compiler::check::body::{Unknowns, after};
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::database::Role;
use turmeric_compiler::declare::functions::header_of;
use turmeric_compiler::declare::signature::Signature;
use turmeric_compiler::world::{DefId, DefKind, Info, ModuleId};
use turmeric_engine_api::VariantType;
use turmeric_ir::{Callee, Expr, ExprKind, Function, Intrinsic, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Span};

use super::Class;
use crate::host::godot_name;
use crate::prelude::*;
use crate::types::EngineKind;

#[ext(ScriptGeneralExt)]
pub(crate) impl Checker<'_> {
    /// The function that a call with these arguments means: `def`, or its general version.
    fn engine_version_for(&mut self, def: DefId, args: &mut [Arg]) -> DefId {
        let mut is_needed = false;
        for index in self.guessed_ints(def) {
            let Some(arg) = args.get_mut(index) else { break };
            if matches!(arg, Arg::Form(form) if self.needs_context(form)) {
                continue;
            }
            let value = self.infer_arg(arg.clone());
            is_needed |= self.needs_general_version(def, value.ty);
            *arg = Arg::Done(value);
        }
        is_needed.then(|| self.general_version(def)).flatten().unwrap_or(def)
    }

    /// The same for a function that is named and not called.
    fn engine_version_wanted(&mut self, def: DefId, want: Want, span: Span) -> DefId {
        if self.body.notes().guesses.widened.contains(&(self.world[def].name, span)) {
            return self.general_version(def).unwrap_or(def);
        }
        let Want::Type(wanted) = want else { return def };
        let shape = self.shallow(wanted);
        let is_needed = match self.types.kind(shape).clone() {
            TyKind::Fn(given, _) => self.guessed_ints(def).into_iter().any(|index| {
                given.get(index).is_some_and(|&ty| self.needs_general_version(def, ty))
            }),
            _ => self.wants_callable(want) || self.is_dynamic(wanted),
        };
        is_needed.then(|| self.general_version(def)).flatten().unwrap_or(def)
    }

    /// Its parameters, with those that are `int`s only by inference marked as that.
    fn engine_named_parameters(&mut self, def: DefId, mut params: Vec<Ty>, span: Span) -> Vec<Ty> {
        for index in self.guessed_ints(def) {
            params[index] = self.engine_inferred(params[index]);
            self.engine_note_guess(params[index], self.world[def].name, span);
        }
        params
    }

    /// The first value of a variable that changes and has no written type. In a general version an
    /// `int` there becomes a Variant, since it may be about to gather floats.
    fn engine_accumulator(&mut self, target: &Form, value: Expr) -> Expr {
        if !self.in_script() || self.shallow(value.ty) != Ty::INT {
            return value;
        }
        let script = self.world.engine().scripts.get(&self.body.module);
        let is_general =
            script.zip(self.body.def).is_some_and(|(it, def)| it.checking_again.contains(&def));
        let ty = self.engine_guess(target.as_symbol().unwrap_or_default(), target.span);
        if !is_general && self.unify(ty, Ty::INT) {
            Expr { ty, ..value }
        } else {
            self.pack_variant(value)
        }
    }

    /// A plain function refuses a `float` when it is compiled, as it does upstream.
    fn needs_general_version(&mut self, def: DefId, given: Ty) -> bool {
        let given = self.known(given);
        self.engine_kind(given) == Some(EngineKind::Variant)
            || self.types.as_num(given).is_some_and(|kind| kind.is_float())
                && (self.is_method(def) || self.is_static(def))
    }

    /// The method that `def` overrides at the greatest remove, or itself.
    fn first_declared(&mut self, def: DefId) -> DefId {
        let class = self.as_seen_from(self.world[def].module, |ck| ck.own_class());
        let base = class.filter(|_| self.is_method(def)).and_then(|it| self.overridden(&it, def));
        base.map_or(def, |(_, base)| self.first_declared(base))
    }

    /// The places of the parameters that are `int`s only by inference.
    fn guessed_ints(&mut self, def: DefId) -> Vec<usize> {
        let module = self.world[def].module;
        let is_scripts = module != ModuleId::LIBRARY;
        if !is_scripts || self.world[def].kind != DefKind::Function {
            return vec![];
        }
        if let Some(known) = self.script(module).guessed_ints.get(&def) {
            return known.clone();
        }
        let Some(signature) = self.signature(def).filter(|_| !self.world[def].busy) else {
            return vec![];
        };
        let mut guessed = match self.first_declared(def) {
            first if first != def => self.guessed_ints(first),
            _ => self.as_seen_from(module, |ck| {
                let mut unwritten = ck.unwritten_parameters(def);
                unwritten.retain(|&index| ck.engine_unwritten_type(def, Some(index)).is_none());
                unwritten
            }),
        };
        let is_int = |index: usize| signature.fixed().get(index).is_some_and(|it| it.ty == Ty::INT);
        guessed.retain(|&index| is_int(index));
        self.script(module).guessed_ints.insert(def, guessed.clone());
        guessed
    }

    fn unwritten_parameters(&self, def: DefId) -> Vec<usize> {
        let header = header_of(&self.world[def].form, DefKind::Function);
        let parameters = header.iter().flat_map(|header| &header.parameters).enumerate();
        parameters.filter(|(_, param)| param.ty.is_none()).map(|(index, _)| index).collect()
    }

    /// Whether a method's result is that of a base's, which was inferred.
    fn inherits_inferred_result(&mut self, def: DefId) -> bool {
        let first = self.first_declared(def);
        first != def
            && !self.has_written_result(def)
            && !self.has_written_result(first)
            && self.as_seen_from(self.world[first].module, |ck| {
                ck.engine_unwritten_type(first, None).is_none()
            })
    }

    fn has_written_result(&self, def: DefId) -> bool {
        header_of(&self.world[def].form, DefKind::Function).is_ok_and(|it| it.result.is_some())
    }

    /// The function that chooses between the two versions, if `def` has need of two.
    fn general_version(&mut self, def: DefId) -> Option<DefId> {
        let module = self.world[def].module;
        if let Some(&known) = self.script(module).general_versions.get(&def) {
            return Some(known);
        }
        self.reading_as(module, |ck| ck.write_general_version(def))
    }

    fn write_general_version(&mut self, def: DefId) -> Option<DefId> {
        let module = self.world[def].module;
        let guessed = Some(self.guessed_ints(def)).filter(|guessed| !guessed.is_empty())?;
        let (exact, variant) = (self.signature(def)?, self.variant_type());
        let (mut general, first) = (Signature::clone(&exact), self.first_declared(def));
        guessed.iter().for_each(|&index| general.params[index].ty = variant);
        if exact.result == Ty::INT && !self.has_written_result(first) {
            general.result = variant;
        }
        // Checking the body may come upon a call of the chooser, so that is declared first.
        let chooser = self.sibling(def, &general, Some(Role::Version(def)));
        self.script(module).general_versions.insert(def, chooser);
        self.function_body(def);

        // An override that writes `int` has asked for one.
        let unwritten = self.unwritten_parameters(def);
        let is_written = guessed.iter().all(|index| !unwritten.contains(index));
        // A result such as a `(Vec int)` would cut what is put into it.
        let is_cut = general.result != Ty::INT
            && self.type_holds(general.result, Ty::INT)
            && !self.has_written_result(first);
        let second = (!is_written && !is_cut).then(|| self.check_again(def, &general)).flatten();
        self.write_function(chooser, def, |ck, values| {
            let call_exact = ck.call_sibling(def, &exact, values.clone(), general.result);
            if is_written {
                return call_exact;
            }
            let Some(second) = second else {
                let checks = guessed.iter().map(|&index| ck.refuse_float(def, &values, index));
                return after(checks.collect(), call_exact);
            };
            let (span, own) = (call_exact.span, &values[usize::from(ck.is_method(def))..]);
            let all_ints = guessed.iter().fold(Expr::bool(true, span), |others, &index| {
                let test = ck.holds_type(own[index].clone(), VariantType::Int);
                Expr::branch(test, others, Expr::bool(false, span), Ty::BOOL, span)
            });
            let call_second = ck.call_sibling(second, &general, values, general.result);
            Expr::branch(all_ints, call_exact, call_second, general.result, span)
        });
        // Without a second version, the chooser is where an error is.
        Some(if second.is_some() || is_written { self.hidden(chooser) } else { chooser })
    }

    /// A method and its general version, each after the first of its slots. A generic one has none.
    fn slots_of(&mut self, class: &Class, def: DefId) -> Vec<(u32, DefId)> {
        if !self.signature(def).is_some_and(|signature| signature.generics.is_empty()) {
            return vec![];
        }
        let exact = self.method_slot(class, def).zip(Some(def));
        let general = self.general_version(def);
        let general = general.and_then(|it| self.general_slot(class, def).zip(Some(it)));
        exact.into_iter().chain(general).collect()
    }

    /// The first of the slots of a method's general version.
    fn general_slot(&mut self, class: &Class, def: DefId) -> Option<u32> {
        if let Some((class, base)) = self.overridden(class, def) {
            return self.general_slot(&class, base);
        }
        let general = self.general_version(def)?;
        let types: Vec<Ty> = self.signature(general)?.types().collect();
        let (name, signature) =
            (godot_name(&self.world[def].name), self.types.function(&types, Ty::NIL));
        Some(self.world.engine_mut().slots.method(class.id, name, signature))
    }

    /// Declares a function that is named as `def` is, and takes an instance if that does.
    fn sibling(&mut self, def: DefId, signature: &Signature, role: Option<Role>) -> DefId {
        let (name, span) = (self.world[def].name, self.world[def].span);
        let made =
            self.as_seen_from(self.world[def].module, |ck| ck.new_function(name, span, role));
        self.world[made].owner = self.world[def].owner;
        self.world[made].info = Info::Function(signature.clone().into());
        self.world[made].busy = true;
        made
    }

    /// Runs `build` where the body of `def` would be checked, and gives its function to `made`.
    fn within_sibling(
        &mut self,
        made: DefId,
        def: DefId,
        build: impl FnOnce(&mut Self, &Signature) -> Option<Function>,
    ) {
        let Info::Function(signature) = self.world[made].info.clone() else { return };
        // An editor is told the types of the function as it is written.
        let analysis = self.analysis.take();
        let function = self.within_def(def, |ck| {
            ck.body.generics = signature.generics.clone();
            ck.body.givens = signature.constraints.clone();
            ck.body.unknowns = Unknowns::Inferred;
            ck.body.extent = ck.world[def].form.span;
            build(ck, &signature)
        });
        self.analysis = analysis;
        self.world[made].body = function.map(Into::into);
        self.world[made].busy = false;
    }

    fn write_function(
        &mut self,
        made: DefId,
        def: DefId,
        body: impl FnOnce(&mut Self, Vec<Expr>) -> Expr,
    ) {
        self.within_sibling(made, def, |ck, signature| {
            let (mut params, span) = (ck.engine_enter_function(def), ck.world[def].span);
            params.extend(signature.params.iter().map(|param| ck.temporary(param.ty, false, span)));
            let values = params.iter().map(|&param| ck.read(param, span)).collect();
            let body = body(ck, values);
            Some(ck.finish_function(made, params, body, signature.result))
        });
    }

    /// The body of `def` at other types, unless it does something that only an `int` can.
    fn check_again(&mut self, def: DefId, signature: &Signature) -> Option<DefId> {
        let (made, form) = (self.sibling(def, signature, None), self.world[def].form.clone());
        self.within_sibling(made, def, |ck, signature| {
            let header = header_of(&form, DefKind::Function).ok()?;
            let mut params = ck.engine_enter_function(def);
            ck.script(ck.body.module).checking_again.push(def);
            let (declared, body, _) = ck.definition_body(def, &header, signature);
            ck.script(ck.body.module).checking_again.pop();
            params.extend(declared);
            let function = ck.finish_function(made, params, body, signature.result);
            let is_sound = !ck.body.diagnostics.iter().any(Diagnostic::is_error);
            if !ck.is_halted() {
                ck.body.diagnostics.clear();
                ck.body.is_spoiled = false;
            }
            is_sound.then_some(function)
        });
        if self.world[made].body.is_none() {
            self.world[made].info = Info::Failed;
            return None;
        }
        Some(made)
    }

    /// Passes a function's own instance, arguments and type arguments on to `callee`.
    fn call_sibling(
        &mut self,
        callee: DefId,
        signature: &Signature,
        mut values: Vec<Expr>,
        result: Ty,
    ) -> Expr {
        let own = values.split_off(usize::from(self.is_method(callee)));
        values
            .extend(own.into_iter().zip(&signature.params).map(|(it, to)| self.coerce(it, to.ty)));
        let generics = (0..).zip(&signature.generics);
        let type_args = generics.map(|(at, &name)| self.types.intern(TyKind::Param(at, name)));
        let call =
            ExprKind::Call(Callee { id: callee.into(), type_args: type_args.collect() }, values);
        self.coerce(Expr::new(call, signature.result, self.world[callee].span), result)
    }

    fn holds_type(&mut self, variant: Expr, ty: VariantType) -> Expr {
        let span = variant.span;
        let numbers = vec![self.first_register(variant), Expr::int(ty as i64, span)];
        Expr::intrinsic(Intrinsic::Eq, numbers, Ty::BOOL, span)
    }

    /// Fails if making an `int` of an argument would change it, or the result of a division.
    fn refuse_float(&mut self, def: DefId, values: &[Expr], index: usize) -> Expr {
        let value = &values[index + usize::from(self.is_method(def))];
        let (span, param) = (value.span, self.signature(def).map(|it| it.params[index].name));
        let message = format!(
            "`{}` takes `{}` as an `int`, but was given a float; write its type",
            self.world[def].name,
            param.unwrap_or_default()
        );
        let whole = self.unpack(value.clone(), Ty::INT);
        let numbers = vec![self.coerce(whole, Ty::FLOAT), self.unpack(value.clone(), Ty::FLOAT)];
        let is_whole = Expr::intrinsic(Intrinsic::Eq, numbers, Ty::BOOL, span);
        let (pass, fail) = (Expr::nil(span), panic(&message, span));
        if self.function_body(def).is_some_and(|function| divides_ints(&function.body)) {
            let is_float = self.holds_type(value.clone(), VariantType::Float);
            return Expr::branch(is_float, fail, pass, Ty::NIL, span);
        }
        Expr::branch(is_whole, pass, fail, Ty::NIL, span)
    }
}

fn divides_ints(expr: &Expr) -> bool {
    let mut divides =
        expr.ty == Ty::INT && matches!(expr.kind, ExprKind::Intrinsic(Intrinsic::Div, _));
    expr.for_each_child(|child| divides = divides || divides_ints(child));
    divides
}
