//! The trees that the game sends for values of Turmeric's own types, as `std/godot/viewing.tur`
//! makes them: a dictionary with the value's text under `=`, and its parts under their labels.

use godot::prelude::*;

const TEXT: &str = "=";

pub struct Branch {
    pub text: String,
    /// Each is a branch, or a value of the engine's.
    pub parts: Vec<(String, Variant)>,
}

impl Branch {
    pub fn of(value: &Variant) -> Option<Self> {
        let entries = value.try_to::<VarDictionary>().ok()?;
        let mut entries = entries.iter_shared();
        // A script's own dictionary could have that key, but hardly as its first and as a `StringName`.
        let (_, text) = entries.next().filter(|(key, _)| {
            key.get_type() == VariantType::STRING_NAME && key.stringify() == TEXT
        })?;
        let parts = entries.map(|(label, part)| (label.to_string(), part)).collect();
        Some(Self { text: text.to_string(), parts })
    }
}
