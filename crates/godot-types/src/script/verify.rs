//! What is checked of a class as a whole, once its module's definitions have been.

use std::sync::Arc;

use easy_ext::ext;
use rustc_hash::FxHashMap;
use turmeric_compiler::checker::{Checker, Res, counted};
use turmeric_compiler::world::{DefId, DefKind};
use turmeric_engine_api::VariantType;
use turmeric_ir::Ty;
use turmeric_syntax::{Diagnostic, Name, Span};

use super::accessors::CheckedField;
use super::methods::hook_signature;
use super::{Class, Member};
use crate::host::{godot_name, zero_bits};
use crate::prelude::*;

#[ext(ScriptVerifyExt)]
pub(crate) impl Checker<'_> {
    /// All of the module's definitions have been checked.
    fn engine_module_checked(&mut self) {
        let Some(class) = self.own_class() else { return };
        if self.has_unstorable_format() {
            return;
        }
        class.base.iter().for_each(|base| self.check_closure(base.module));
        self.verify_names(&class);
        for index in 0..class.declaration.signals.len() {
            self.class_signal(&class, index);
        }
        for (index, declared) in class.declaration.fields.iter().enumerate() {
            let checked = self
                .script_field(&class, index, declared.span)
                .and_then(|field| self.verify_field(field));
            let checked = self.reported(checked);
            self.script(class.module).properties.extend(checked.map(Arc::new));
        }
        for &def in class.definitions.values() {
            let verified = self.verify_method(&class, def);
            self.reported(verified);
        }
        for &(name, span, _) in &class.declaration.rpcs {
            if !matches!(
                self.class_member(&class, godot_name(&name), true, span),
                Ok(Some(Member::Method(..)))
            ) {
                let methods = class.definitions.values().map(|&def| self.world[def].name.as_str());
                self.report(
                    Diagnostic::error(span, format!("`{name}` is not a method of this script"))
                        .suggesting(&name, methods),
                );
            }
        }
        self.refuse_waiting_hooks(&class);
        self.refuse_early_reads_in_methods(&class);
    }

    /// Refuses two members that Godot would know by one name.
    fn verify_names(&mut self, class: &Arc<Class>) {
        let declaration = &class.declaration;
        if let Some((name, span)) = declaration.name.filter(|_| declaration.global)
            && (self.api().original_class(&name).is_some()
                || VariantType::from_name(&name).is_some())
        {
            self.report(
                Diagnostic::error(span, format!("the engine already has a class `{name}`"))
                    .with_help("rename the script"),
            );
        }
        let fields = |class: &Class| {
            class
                .declaration
                .fields
                .iter()
                .map(|field| (field.name, field.span))
                .collect::<Vec<_>>()
        };
        let signals = |class: &Class| {
            class
                .declaration
                .signals
                .iter()
                .map(|signal| (signal.name, signal.span))
                .collect::<Vec<_>>()
        };
        for members in [fields, signals] {
            let inherited = class.lineage().skip(1).flat_map(|base| members(base)).collect();
            self.refuse_repeats(inherited, members(class));
        }
        let functions = self.world[class.module].defs.iter().map(|&def| &self.world[def]);
        let functions = functions
            .filter(|def| def.kind == DefKind::Function)
            .map(|def| (def.name, def.span))
            .collect();
        self.refuse_repeats(vec![], functions);
        for field in &declaration.fields {
            if self.native_class(class.object.class).property(&godot_name(&field.name)).is_some() {
                let message =
                    format!("this hides the property `{}` of `{}`", field.name, class.object.class);
                self.report(
                    Diagnostic::warning("hidden-property", field.span, message)
                        .with_help("rename it"),
                );
            }
        }
    }

    fn refuse_repeats(&mut self, inherited: Vec<(Name, Span)>, own: Vec<(Name, Span)>) {
        let mut seen: FxHashMap<Name, (Name, Span)> =
            inherited.into_iter().map(|member| (godot_name(&member.0), member)).collect();
        for (name, span) in own {
            if let Some((first, at)) = seen.insert(godot_name(&name), (name, span)) {
                let message = match first == name {
                    true => format!("`{name}` is defined twice"),
                    false => format!("`{name}` and `{first}` are one name to Godot"),
                };
                self.report(
                    Diagnostic::error(span, message)
                        .with_note(at, "first defined here")
                        .with_help("rename one of them"),
                );
            }
        }
    }

    fn verify_method(&mut self, class: &Arc<Class>, def: DefId) -> Res<()> {
        let Some(signature) =
            (self.world[def].kind == DefKind::Function).then(|| self.signature(def)).flatten()
        else {
            return Ok(());
        };
        let (name, span) = (self.world[def].name, self.world[def].span);
        if let Some((_, base)) = self.overridden(class, def) {
            let Some(inherited) = self.signature(base) else { return Ok(()) };
            let fault = |message: String| {
                Diagnostic::error(span, message)
                    .with_note(self.world[base].span, "the method that it overrides")
            };
            if !self.is_method(def) || !signature.generics.is_empty() {
                return Err(fault(format!(
                    "only a plain method inside `defgodot-script` can override `{name}`"
                )));
            }
            let is_sound = !signature
                .types()
                .chain(inherited.types())
                .any(|ty| self.type_holds(ty, Ty::ERROR));
            if is_sound && !signature.types().eq(inherited.types()) {
                let (params, result) = (
                    inherited.parameter_texts(self.types).join(" "),
                    self.types.display(inherited.result),
                );
                return Err(fault(format!(
                    "`{name}` must have the types of the method that it overrides"
                ))
                .with_help(format!("write `[{params}] : {result}`")));
            }
        }
        let native = self.native_class(class.object.class);
        let Some((given, _)) = hook_signature(native, &godot_name(&name), signature.params.len())
        else {
            return Ok(());
        };
        let given: Vec<Ty> = given.into_iter().map(|ty| self.script_type(ty)).collect();
        let counts = (signature.required()..=signature.params.len()).contains(&given.len());
        if counts
            && given
                .iter()
                .zip(&signature.params)
                .all(|(&ty, param)| self.try_coerce(zero_bits(ty, span), param.ty).is_ok())
        {
            return Ok(());
        }
        let shown: Vec<String> = given.iter().map(|&ty| self.show(ty)).collect();
        Err(Diagnostic::error(
            span,
            format!(
                "the engine calls `{name}` with {}: `[{}]`",
                counted(given.len(), "argument"),
                shown.join(" ")
            ),
        ))
    }

    /// The fields of a class and its bases, a base's first.
    fn checked_fields(&mut self, class: &Arc<Class>) -> Vec<Arc<CheckedField>> {
        let mut fields = vec![];
        for level in class.lineage() {
            fields.splice(..0, self.script(level.module).properties.clone());
        }
        fields
    }

    fn enum_members(&self, def: DefId) -> Vec<(Name, i64)> {
        let members = self.world[def].children.iter().copied().map(|member| &self.world[member]);
        members
            .filter_map(|member| {
                if let DefKind::Constant(value) = member.kind {
                    Some((member.name, value))
                } else {
                    None
                }
            })
            .collect()
    }
}
