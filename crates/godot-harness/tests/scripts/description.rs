//! The API description, cut down for the cases that compare scripts with the running engine.

use anyhow::Result;
use serde_json::{Value, json};
use turmeric_engine_api::ADDON_CLASSES;

/// The builtin types, the utility functions, every constant's name, and the addons' classes.
pub fn as_json() -> Result<String> {
    let api: Value =
        serde_json::from_str(&gdextension_api::version_4_6::load_extension_api_json())?;
    let classes = list(&api["classes"]).chain(list(&api["builtin_classes"]));
    let constants = classes
        .map(|class| json!([class["name"], constant_names(&class["constants"], &class["enums"])]))
        .chain([json!(["", constant_names(&api["global_constants"], &api["global_enums"])])]);
    let addons = ADDON_CLASSES.iter().map(|class| json!([class.name, class.parent, class.members]));
    let description = json!({
        "types": api["builtin_classes"],
        "functions": api["utility_functions"],
        "constants": constants.collect::<Value>(),
        "addons": addons.collect::<Value>(),
    });
    Ok(description.to_string())
}

fn constant_names<'a>(plain: &'a Value, enums: &'a Value) -> Vec<&'a Value> {
    let members = list(enums).flat_map(|enumeration| list(&enumeration["values"]));
    list(plain).chain(members).map(|constant| &constant["name"]).collect()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
