//! The names of the engine's types, and of the types that script classes define.

use easy_ext::ext;
use turmeric_compiler::checker::{Checker, Res, malformed};
use turmeric_compiler::world::{DefId, Namespace};
use turmeric_engine_api::{VariantType, api};
use turmeric_ir::Ty;
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::builtin_named;
use crate::prelude::*;
use crate::types::EngineKind;

#[ext(NamesTypesExt)]
pub(crate) impl Checker<'_> {
    /// The definition that `Class/Type` means, or a bare name that a base script defines.
    fn class_type_definition(&mut self, name: Name, span: Span) -> Res<Option<DefId>> {
        if let Some((class, rest)) = self.script_prefix(name, span)? {
            return Ok(class
                .lineage()
                .find_map(|it| self.exported(it.module, Namespace::Type, rest)));
        }
        if builtin_named(&name).is_some() || name == "Variant" {
            return Ok(None);
        }
        let Some(own) = self.own_class() else { return Ok(None) };
        let is_later = self.api().class(&name).is_some_and(|class| class.since > api::OLDEST)
            && self.project_script(name).is_none();
        let mut bases = own.lineage().filter(|level| level.module != own.module);
        match bases.find_map(|base| self.exported(base.module, Namespace::Type, name)) {
            Some(def) if is_later || self.class_named(name, span)?.is_none() => Ok(Some(def)),
            _ => Ok(None),
        }
    }

    fn engine_type(&mut self, name: Name, args: &[Form], span: Span) -> Res<Option<Ty>> {
        let shape = match (builtin_named(&name), args.len()) {
            (Some(container @ VariantType::Array), 1)
            | (Some(container @ VariantType::Dictionary), 2) => {
                let args: Vec<Ty> = args.iter().map(|arg| self.type_of(arg)).collect();
                return Ok(Some(self.type_of_kind(EngineKind::Builtin(container), &args)));
            }
            (Some(VariantType::Array), 1..) => "(Array Element)",
            (Some(VariantType::Dictionary), 1..) => "(Dictionary Key Value)",
            _ => "",
        };
        if !shape.is_empty() {
            return Err(malformed(span, shape));
        }
        let ty = self.plain_engine_type(name, span)?;
        if ty.is_some() && !args.is_empty() {
            return Err(Diagnostic::error(span, format!("`{name}` takes no type arguments")));
        }
        Ok(ty)
    }

    /// Whether a bare name means the engine's class though the library has such a type, as `Range` does.
    fn engine_claims_type(&self, name: Name) -> bool {
        self.in_script() && self.api().original_class(&name).is_some()
    }

    fn plain_engine_type(&mut self, name: Name, span: Span) -> Res<Option<Ty>> {
        if let Some(builtin) = builtin_named(&name) {
            self.note_class(span, name, None);
            return Ok(Some(self.builtin_type(builtin)));
        }
        if name == "Variant" {
            return Ok(Some(self.variant_type()));
        }
        if let Some(class) = self.class_named(name, span)? {
            self.note_class(span, name, Some(class));
            return Ok(Some(self.object_type(class)));
        }
        Ok(if self.engine_enum(name).is_some() { Some(Ty::INT) } else { self.handle_type(&name) })
    }

    /// One of the engine's enums: `Key`, `Node/ProcessMode`, or within a Node just `ProcessMode`.
    fn engine_enum(&mut self, name: Name) -> Option<&'static api::Enum> {
        match name.split_once('/') {
            Some(("Variant", name)) => self.api().globals().enumeration(&format!("Variant.{name}")),
            Some((owner, name)) => self
                .api()
                .class(owner)
                .or_else(|| builtin_named(owner).map(|builtin| self.api().builtin(builtin)))?
                .enumeration(name),
            None => self
                .api()
                .globals()
                .enumeration(&name)
                .or_else(|| self.own_native()?.enumeration(&name)),
        }
    }
}
