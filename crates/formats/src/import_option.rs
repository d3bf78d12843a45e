//! What the Import dock offers for each file of an imported format.

use godot::prelude::*;
use godot::register::info::PropertyHint;

/// A setting that each file has by itself, and that [`crate::Origin::option`] reads.
#[derive(Debug, Clone)]
pub struct ImportOption {
    name: String,
    default: Variant,
    hint: PropertyHint,
    hint_string: String,
}

impl ImportOption {
    /// An option with the type of its default.
    pub fn new(name: impl Into<String>, default: impl ToGodot) -> Self {
        Self {
            name: name.into(),
            default: default.to_variant(),
            hint: PropertyHint::NONE,
            hint_string: String::new(),
        }
    }

    /// Says how the dock edits it, as for a property.
    pub fn with_hint(self, hint: PropertyHint, hint_string: impl Into<String>) -> Self {
        Self { hint, hint_string: hint_string.into(), ..self }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The option's value among those of a file, or why that one does not do.
    ///
    /// An `.import` file keeps what was chosen after the format has changed the option's type.
    pub(crate) fn value_in(&self, chosen: Option<&VarDictionary>) -> Result<Variant, String> {
        let Some(value) = chosen.and_then(|chosen| chosen.get(self.name.as_str())) else {
            return Ok(self.default.clone());
        };
        match (self.default.get_type(), value.get_type()) {
            (VariantType::NIL, _) | (VariantType::OBJECT, VariantType::NIL) => Ok(value),
            (wanted, found) if wanted == found => Ok(value),
            (VariantType::FLOAT, VariantType::INT) => Ok((value.to::<i64>() as f64).to_variant()),
            (wanted, _) => Err(format!(
                "its import option '{}' is {}, which is no {}; choose it again in the Import dock",
                self.name,
                godot::global::var_to_str(&value),
                godot::global::type_string(wanted.ord().into()),
            )),
        }
    }

    /// An entry of `_get_import_options`.
    pub(crate) fn entry(&self) -> VarDictionary {
        vdict! {
            "name" => self.name.as_str(),
            "default_value" => &self.default,
            "property_hint" => self.hint.ord(),
            "hint_string" => self.hint_string.as_str(),
        }
    }
}
