//! The library's typeclasses on the engine's types. There are too many types to declare instances
//! for, so each method is a macro `instance/NAME` in the library, expanded when it is needed.

use easy_ext::ext;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::checker::{Checker, Res, already_reported, malformed};
use turmeric_compiler::declare::classes::Constraint;
use turmeric_compiler::world::{DefId, ModuleId, Namespace};
use turmeric_engine_api::Recognition;
use turmeric_ir::{Expr, Ty};
use turmeric_syntax::{Form, Span};

use super::crossing::{FROM_ARGUMENT, Source, Way};
use crate::prelude::*;

#[ext(InstancesExt)]
pub(crate) impl Checker<'_> {
    /// What only the library may ask for: `(engine-function* "name" arguments...)`, which the
    /// library's own function of that name would hide, `(reference* value)` and `(origin* variant)`.
    fn library_primitive(
        &mut self,
        name: &str,
        first: &Form,
        rest: &[Form],
        span: Span,
    ) -> Res<Expr> {
        let variant = self.variant_type();
        match (name, rest) {
            ("reference*", []) => {
                let value = self.infer(first);
                Ok(self.sent(value, Way::Reference))
            }
            ("origin*", []) => {
                let value = self.check(first, variant);
                Ok(self.origin_of(value, Recognition::Unchanged))
            }
            _ => {
                let function = first.as_str().and_then(|name| self.api().globals().method(name));
                self.call_utility(
                    function
                        .ok_or_else(|| malformed(span, "(engine-function* name arguments...)"))?,
                    Arg::all(rest),
                    span,
                )
            }
        }
    }

    /// If the engine supplies an instance that none declares, what that needs in turn.
    fn engine_instance_needs(&mut self, wanted: &Constraint) -> Option<Vec<Constraint>> {
        let (class, ty) = (&self.world[wanted.class], *wanted.args.first()?);
        let name = (class.module == ModuleId::LIBRARY).then_some(class.name)?;
        self.godot_kind(ty)?;
        let determined = match (name.as_str(), self.container(ty)) {
            ("Show" | "Debug" | "Display" | "Eq" | "Hash", _) | ("Counted" | "Clone", Some(_)) => {
                vec![]
            }
            ("Counted", None) if self.is_dynamic(ty) => vec![],
            ("Iterable", None) if self.is_dynamic(ty) => vec![self.variant_type()],
            ("Iterable" | "Membership", Some(container)) => vec![container.visited()],
            ("Indexed" | "Assignable", Some(container)) => vec![container.key, container.element],
            ("Lookup", Some(container)) if container.is_keyed() => {
                vec![container.key, container.element]
            }
            _ => return None,
        };
        self.unify_all(wanted.args[1..].iter().copied().zip(determined)).then(Vec::new)
    }

    /// The function of such an instance, at concrete types. `None` takes the method's default.
    fn engine_method(&mut self, method: DefId, args: &[Ty], span: Span) -> Option<DefId> {
        let (name, ty) = (self.world[method].name, *args.first()?);
        if self.world[method].module != ModuleId::LIBRARY {
            return None;
        }
        let template = Form::symbol(format!("instance/{name}"), span);
        let (way, source) = (Way::of_method(&name), Source::of_method(&name));
        let is_template = way.is_none() && source.is_none() && name != FROM_ARGUMENT;
        if is_template {
            self.godot_kind(ty)?;
            if let Some(own) =
                self.as_builtin(ty).and_then(|builtin| self.stand_in(builtin.name(), &name))
            {
                return Some(own);
            }
            self.library_def(Namespace::Macro, &template.as_symbol()?, span).ok()?;
        }
        let made = self.make_function(self.body.module, name, span, |ck| {
            let general = ck.signature(method).ok_or_else(|| already_reported(span))?;
            let signature = general.map_types(|part| ck.types.substitute(part, args));
            // A conversion needs the script's instances, such as those of a set's elements.
            ck.as_seen_from(if is_template { ModuleId::LIBRARY } else { ck.body.module }, |ck| {
                let params: Vec<_> = signature
                    .params
                    .iter()
                    .map(|param| ck.bind(param.name, param.ty, false, span))
                    .collect();
                let body = match (way, source) {
                    (Some(way), _) => ck.pack_now(ck.read(params[0], span), way)?,
                    (_, Some(source)) => ck.unpack_now(source, ck.read(params[0], span), ty)?,
                    _ if !is_template => {
                        let [value, title] = [0, 1].map(|index| ck.read(params[index], span));
                        ck.argument_now(value, title, ty, false)?
                    }
                    _ => {
                        let names =
                            signature.params.iter().map(|param| Form::symbol(param.name, span));
                        ck.conform(
                            &Form::list([template].into_iter().chain(names), span),
                            Want::Type(signature.result),
                        )
                    }
                };
                Ok((params, body))
            })
        });
        Some(self.hidden(made))
    }
}
