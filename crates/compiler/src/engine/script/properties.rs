//! Fields and exports as the engine's properties.

use turmeric_engine_api::{EngineType, Property};

use super::assemble::Roots;
use super::declaration::Section;
use super::hints::engine_constant;
use super::verify::CheckedField;
use crate::checker::Checker;
use crate::engine::host::godot_name;

impl Checker<'_> {
    pub(super) fn describe_field(
        &mut self,
        checked: CheckedField,
        level: u32,
        (line, doc): (u32, String),
        roots: &mut Roots,
    ) -> Property {
        let CheckedField { field, ty, hint, default, initialiser, getter, setter, .. } = checked;
        let declared = field.declared();
        let exported = declared.section == Section::Exports;
        let is_shown =
            exported && declared.hint.as_ref().is_none_or(|(option, _)| *option != "storage");
        let flags = [
            ("SCRIPT_VARIABLE", true),
            ("STORAGE", exported),
            ("EDITOR", is_shown),
            ("NIL_IS_VARIANT", ty == EngineType::Variant),
        ];
        let usage = flags
            .iter()
            .filter(|(_, on)| *on)
            .filter_map(|(flag, _)| engine_constant(&format!("PROPERTY_USAGE_{flag}")))
            .sum();
        let [initialiser, getter, setter] =
            [initialiser, getter, setter].map(|def| Some(roots.insert_full(def?).0));
        Property {
            name: godot_name(&declared.name),
            written: declared.name,
            ty,
            hint: hint.kind,
            hint_string: hint.text,
            usage,
            groups: declared.groups.clone(),
            exported,
            default,
            slot: field.slot,
            type_number: field.ty.number(),
            initialiser,
            getter,
            setter,
            level,
            line,
            doc,
        }
    }
}
