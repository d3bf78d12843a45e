//! Source text that the editor writes for the user: new scripts and signal handlers.

use godot::builtin::AnyDictionary;
use godot::prelude::*;

const EMPTY: &str = "(defgodot-script _CLASS_ :extends _BASE_)\n";
const NODE: &str = "(defgodot-script _CLASS_ :extends _BASE_

  (defn _ready []
    nil)

  (defn _process [delta : float]
    nil))
";

/// The templates made for exactly this class. The editor asks about each ancestor too.
pub fn templates(class: &str) -> Array<AnyDictionary> {
    let (name, description, content) = match class {
        "Object" => ("Empty", "A script with no methods", EMPTY),
        "Node" => ("Default", "A node's script with the usual callbacks", NODE),
        _ => return Array::new(),
    };
    let template: VarDictionary = vdict! {
        "inherit" => class,
        "name" => name,
        "description" => description,
        "content" => content,
        "id" => 0,
        "origin" => 0,
    };
    [template.upcast_any_dictionary()].into_iter().collect()
}

/// `class` comes from the file's name, and `base` is a class or a path in quotes.
pub fn fill_template(template: &str, class: &str, base: &str) -> String {
    let template = if template.is_empty() { EMPTY } else { template };
    let class: String = GString::from(class)
        .to_pascal_case()
        .to_string()
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect();
    let class =
        if class.starts_with(char::is_alphabetic) { class } else { format!("Script{class}") };
    template.replace("_CLASS_", &class).replace("_BASE_", base)
}

/// A handler for a signal. Each argument is `name` or `name: Type`.
pub fn make_function(name: &str, arguments: &PackedStringArray) -> String {
    let parameter = |argument: &GString| {
        let argument = argument.to_string();
        let (name, ty) = argument.split_once(':').unwrap_or((&argument, "Variant"));
        let ty = ty.trim().split('[').next().unwrap_or_default();
        format!("{} : {}", name.trim().replace('_', "-"), if ty == "String" { "cstr" } else { ty })
    };
    let parameters: Vec<String> = arguments.as_slice().iter().map(parameter).collect();
    format!("(defn {name} [{}]\n  nil)\n", parameters.join(" "))
}
