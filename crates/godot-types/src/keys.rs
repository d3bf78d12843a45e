//! Dashed names whose spelling is settled at run time, by `std/godot/keys.tur`.
//!
//! The keyword `:max-hp` crosses as it is written, while the path `d.max-hp`, a saved struct and
//! GDScript all say `max_hp`. Both must reach the one key that a dictionary holds.

use easy_ext::ext;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::checker::Checker;
use turmeric_engine_api::{EngineType, VariantType, api};
use turmeric_ir::{Expr, ExprKind, Intrinsic, Literal, Ty};
use turmeric_syntax::FormKind;

use super::calls::{literal_text, names_member};
use crate::host::godot_spelling;
use crate::prelude::*;

fn dashed_keyword(arg: &Arg) -> Option<&str> {
    let Arg::Form(form) = arg else { return None };
    form.as_keyword().map(|name| name.as_str()).filter(|name| name.contains('-'))
}

/// Whether this is a `#map{..}` with a dashed keyword among its keys.
pub(super) fn has_dashed_keys(arg: &Arg) -> bool {
    let Arg::Form(form) = arg else { return false };
    let mut keys = form.children().iter().step_by(2);
    matches!(&form.kind, FormKind::Tagged(tag, _) if *tag == "map")
        && keys.any(|key| key.as_keyword().is_some_and(|name| name.contains('-')))
}

#[ext(KeysExt)]
pub(crate) impl Checker<'_> {
    /// A key of type `ty` for `holder`, which is hoisted into `setup` if it must be read twice.
    fn key_of(&mut self, holder: &mut Expr, key: Arg, ty: Ty, setup: &mut Vec<Expr>) -> Expr {
        let is_dashed = dashed_keyword(&key).is_some();
        let key = self.element_value(key, ty);
        let is_computed = self.resolve(key.ty) == Ty::SYM
            && !matches!(key.kind, ExprKind::Literal(Literal::Sym(_)));
        let may_be_keyed = self.is_dynamic(holder.ty)
            || self.as_builtin(holder.ty) == Some(VariantType::Dictionary);
        if !(may_be_keyed && (is_dashed || is_computed)) {
            return key;
        }
        *holder = self.hoist(holder.clone(), setup);
        let span = key.span;
        let args = [self.container_variant(holder.clone()), self.crossing(key)];
        self.helper("held-key*", args, span)
    }

    /// Entries that are to be merged into `holder`, with the keys that it has for them.
    fn entries_for(&mut self, holder: &mut Expr, entries: Arg, setup: &mut Vec<Expr>) -> Expr {
        *holder = self.hoist(holder.clone(), setup);
        let (span, ty) = (entries.span(), self.builtin_type(VariantType::Dictionary));
        let args = [self.container_variant(holder.clone()), self.engine_argument(entries, ty, ty)];
        self.helper("held-entries*", args, span)
    }

    /// The first argument of a Variant's method, which may turn out to name a key or a member.
    fn first_dynamic_argument(
        &mut self,
        target: &mut Expr,
        method: &str,
        arg: Arg,
        setup: &mut Vec<Expr>,
    ) -> Expr {
        let first = |class: Option<&'static api::Class>| class?.method(method)?.params.first();
        let of_dictionary = first(Some(self.api().builtin(VariantType::Dictionary)));
        let of_object = first(self.api().class("Object"));
        let dashed = literal_text(&arg)
            .filter(|text| text.contains('-') && !text.contains('/'))
            .filter(|_| of_object.is_some_and(names_member))
            .map(godot_spelling);
        // Only objects have the `has_` methods. A literal name is made once, and not at each call.
        let is_objects = of_object.is_some() && method.starts_with("has_");
        let written = if let Arg::Form(form) = &arg { form.as_str() } else { None };
        let member = dashed.or(written.filter(|_| is_objects || method == "call").map(Into::into));
        let (span, variant) = (arg.span(), self.variant_type());
        if let Some(member) = member.filter(|_| is_objects) {
            return self.text_literal(VariantType::StringName, &member, span);
        }
        let value = match of_dictionary.map(|param| param.name) {
            Some("key") => self.key_of(target, arg, variant, setup),
            Some("dictionary") if has_dashed_keys(&arg) => self.entries_for(target, arg, setup),
            _ => self.loose_argument(arg),
        };
        let Some(member) = member else { return value };
        *target = self.hoist(target.clone(), setup);
        let member = self.text_literal(VariantType::StringName, &member, span);
        let types =
            vec![self.first_register(target.clone()), Expr::int(VariantType::Object as i64, span)];
        let is_object = Expr::intrinsic(Intrinsic::Eq, types, Ty::BOOL, span);
        Expr::branch(is_object, self.pack_variant(member), self.pack_variant(value), variant, span)
    }

    /// A dashed keyword as the name of an input action, which people spell in either way.
    fn action_argument(&mut self, method: &api::Method, param: &api::Param, arg: Arg) -> Arg {
        let is_action = param.ty == EngineType::STRING_NAME
            && matches!(method.class.name, "Input" | "InputMap" | "InputEvent");
        let Some(written) = dashed_keyword(&arg).filter(|_| is_action) else { return arg };
        let names = [written, godot_spelling(written).as_str()]
            .map(|name| self.text_literal(VariantType::StringName, name, arg.span()));
        Arg::Done(self.helper("action-name*", names, arg.span()))
    }
}
