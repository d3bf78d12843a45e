//! Describes a method for the extension, and writes the functions that the engine enters it by.

use std::sync::Arc;

use easy_ext::ext;
use turmeric_compiler::check::binding::panic;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::declare::signature::{Param, Signature};
use turmeric_compiler::world::{DefId, ModuleId};
use turmeric_engine_api::{Constant, Method, Parameter, VariantType};
use turmeric_ir::{Expr, ExprKind, Ty};
use turmeric_syntax::Span;

use super::Class;
use super::assemble::Roots;
use crate::crossing::Reception;
use crate::host::godot_name;
use crate::prelude::*;

#[ext(ScriptEntriesExt)]
pub(crate) impl Checker<'_> {
    /// A generic function is given Variants, and is left out if it cannot take those.
    fn exposed_signature(&mut self, def: DefId, span: Span) -> Option<(Signature, Vec<Ty>)> {
        let general = self.signature(def)?;
        let type_args = vec![self.variant_type(); general.generics.len()];
        let is_higher = general.types().any(|ty| self.applies_variable(ty));
        let fits = general.constraints.iter().all(|needed| {
            needed.args.len() == 1 && self.has_instance(needed.class, type_args[0], span)
        });
        (!is_higher && fits)
            .then(|| (general.map_types(|ty| self.types.substitute(ty, &type_args)), type_args))
    }

    fn applies_variable(&self, ty: Ty) -> bool {
        let kind = self.types.kind(ty);
        matches!(kind, turmeric_ir::TyKind::Apply(..))
            || kind.children().any(|child| self.applies_variable(child))
    }

    fn describe_method(
        &mut self,
        class: &Arc<Class>,
        def: DefId,
        roots: &mut Roots,
    ) -> Option<Method> {
        let (written, span) = (self.world[def].name, self.world[def].span);
        let version = self.general_version(def).unwrap_or(def);
        let (signature, type_args) = self.exposed_signature(version, span)?;
        let (name, mut defaults, mut entries) = (godot_name(&written), vec![], vec![]);
        let unwritten = self.unwritten_parameters(def);
        let mut rpcs = class.lineage().flat_map(|level| &level.declaration.rpcs);
        let rpc = rpcs.find(|(method, ..)| godot_name(method) == name).map(|(.., rpc)| *rpc);
        let is_direct = self.is_method(def)
            && type_args.is_empty()
            && signature.rest.is_none()
            && signature.types().all(|ty| self.passes_as_it_is(ty));
        for count in signature.required()..=signature.params.len() {
            let entry = match is_direct && count == signature.params.len() {
                true => version,
                false => self.entry(
                    class.module,
                    (version, &type_args, &unwritten, rpc.is_some()),
                    &signature,
                    count,
                    &mut defaults,
                ),
            };
            entries.push(roots.add(entry));
        }
        let result = self.passing_type(signature.result);
        let is_task = self.is_task(def) || !result.can_pass_for_signal() && self.may_wait(def);
        let (line, doc) = self.line_and_doc(span);
        Some(Method {
            name,
            written,
            params: signature
                .fixed()
                .iter()
                .map(|param| Parameter {
                    name: godot_name(&param.name),
                    ty: self.passing_type(param.ty),
                })
                .collect(),
            defaults,
            result,
            entries,
            is_static: self.is_static(def),
            is_task,
            rpc,
            level: 0,
            line,
            doc,
        })
    }

    /// A function that takes an instance and `count` engine values, and calls `def` with them. The
    /// one with fewest arguments notes the `defaults`. A `& rest` parameter comes as an Array.
    fn entry(
        &mut self,
        module: ModuleId,
        (def, type_args, unwritten, is_remote): (DefId, &[Ty], &[usize], bool),
        signature: &Signature,
        count: usize,
        defaults: &mut Vec<Constant>,
    ) -> DefId {
        let span = self.world[def].span;
        let build = |ck: &mut Self| -> Res<_> {
            let (mut params, mut values) = (vec![ck.bind_instance(span)], vec![]);
            let fixed = &signature.fixed()[..count.min(signature.fixed().len())];
            let mut reception = Reception { is_remote, ..Reception::default() };
            let function = ck.world[def].name;
            let title = |param: &Param| format!("the argument `{}` of `{function}`", param.name);
            for (index, param) in fixed.iter().enumerate() {
                let crossing = ck.passing_type(param.ty);
                let outer = ck.script_type(crossing);
                params.push(ck.temporary(outer, false, span));
                let value = ck.read(params[params.len() - 1], span);
                if unwritten.contains(&index) && ck.library_args(param.ty, "Vec").is_some() {
                    reception.setup.push(ck.refuse_engine_container(def, param, value.clone())?);
                }
                values.push(ck.receive(&mut reception, value, param.ty, &title(param))?);
            }
            let mut values = ck.with_defaults(def, signature, values);
            if count == signature.required() {
                defaults.extend(
                    values[fixed.len()..]
                        .iter()
                        .map(|value| ck.constant_value(value).unwrap_or(Constant::Nil)),
                );
            }
            if let Some(rest) = signature.params.get(signature.fixed().len()) {
                let list = if count > fixed.len() {
                    let array = ck.builtin_type(VariantType::Array);
                    params.push(ck.temporary(array, false, span));
                    let array = ck.read(params[params.len() - 1], span);
                    let types = (rest.ty, signature.rest.unwrap_or(Ty::ERROR));
                    ck.receive_rest(&mut reception, array, types, &title(rest))?
                } else {
                    ck.helper("tnil", [], span)
                };
                values.push(ck.coerce(list, rest.ty));
            }
            if ck.is_method(def) {
                values.insert(0, ck.read(params[0], span));
            }
            let values = values.into_iter().map(|it| ck.hoist(it, &mut reception.setup)).collect();
            let call = ck.emit_call(def, type_args.to_vec(), values, signature.result, span);
            let result = ck.passed(reception.around(call));
            Ok((
                params,
                if result.ty == Ty::NEVER {
                    Expr::new(ExprKind::Block(vec![result]), Ty::NIL, span)
                } else {
                    result
                },
            ))
        };
        let made = self.make_function(module, self.world[def].name, span, build);
        self.for_this_compilation(made);
        self.hidden(made)
    }

    /// Fails unless the argument for a parameter that was inferred to be a `Vec` is Turmeric's own.
    fn refuse_engine_container(&mut self, def: DefId, param: &Param, value: Expr) -> Res<Expr> {
        let (name, span) = (param.name, self.world[def].span);
        let message = format!(
            "`{}` takes `{name}` as a `Vec`, so it would get only a copy of the array; \
             write its type, as in `{name} : Array`",
            self.world[def].name
        );
        let is_data = self.is_mere_data(value)?;
        Ok(Expr::branch(is_data, panic(&message, span), Expr::nil(span), Ty::NIL, span))
    }
}
