//! Fields and exports as the engine's properties.

use easy_ext::ext;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::DefId;
use turmeric_engine_api::{Constant, EngineType, Loan, Property, Raw, Review, VariantType};

use super::accessors::CheckedField;
use super::assemble::Roots;
use super::declaration::Section;
use super::hints::engine_constant;
use crate::host::godot_name;

#[ext(ScriptPropertiesExt)]
pub(crate) impl Checker<'_> {
    fn describe_field(
        &mut self,
        checked: CheckedField,
        (line, doc): (u32, String),
        roots: &mut Roots,
    ) -> Property {
        let CheckedField { field, whole, hint, default, initialiser, .. } = checked;
        let (declared, ty) = (field.declared(), whole.engine_type());
        let exported = declared.section == Section::Exports;
        let is_shown = exported && !declared.has_option("storage");
        // A resource's file leaves out a null object, which would bring the default back.
        let may_start_as_object =
            matches!(ty, EngineType::Object(_)) && default != Some(Constant::Nil);
        let flags = [
            ("SCRIPT_VARIABLE", true),
            ("STORAGE", checked.is_saved),
            ("STORE_IF_NULL", checked.is_saved && may_start_as_object),
            ("EDITOR", is_shown),
            ("NIL_IS_VARIANT", ty == EngineType::Variant),
        ];
        let usage = flags
            .iter()
            .filter(|(_, on)| *on)
            .filter_map(|(flag, _)| engine_constant(&format!("PROPERTY_USAGE_{flag}")))
            .sum();
        let mut root = |def: DefId| roots.add(def);
        Property {
            name: godot_name(&declared.name),
            written: declared.name,
            ty,
            whole,
            is_button: hint.is_button() && ty.variant_type() == VariantType::Callable,
            hint: hint.kind,
            hint_string: hint.text,
            usage,
            groups: declared.groups.clone(),
            exported,
            default,
            defaults_code: None,
            slot: field.slot,
            width: turmeric_codegen::layout(self.types, field.ty).len() as u32,
            type_number: field.ty.number(),
            initialiser: initialiser.map(&mut root),
            onready: checked.onready.map(&mut root),
            getter: checked.getter.map(&mut root),
            setter: checked.setter.map(&mut root),
            takes_parcels: checked.takes_parcels,
            parcel_accessors: checked.parcel_accessors.map(|both| both.map(&mut root)),
            raw: match checked.raw {
                Raw::Slots => Raw::Slots,
                Raw::Converted { read, write } => {
                    Raw::Converted { read: root(read), write: root(write) }
                }
                Raw::Data { read, write } => Raw::Data { read: root(read), write: root(write) },
                Raw::Opaque => Raw::Opaque,
            },
            raw_form: checked.raw_form,
            loan: field.loan_flag.zip(checked.refill).map(|(flag, refill)| Loan {
                flag,
                refill: root(refill),
                has_accessors: declared.has_accessors(),
            }),
            review: checked.review.map(|(test, slots)| Review { test: root(test), slots }),
            level: 0,
            line,
            doc,
        }
    }
}
