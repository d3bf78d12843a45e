//! Source text that the editor writes for the user: new scripts and signal handlers.

use godot::builtin::AnyDictionary;
use godot::prelude::*;
use turmeric_engine_api::Api;

const EMPTY: &str = "(defgodot-script _CLASS_ :extends _BASE_)\n";

/// Each template's class, name, description and text.
const TEMPLATES: [[&str; 4]; 7] = [
    ["Object", "Empty", "A script with no methods", EMPTY],
    [
        "Node",
        "Default",
        "A node's script with the usual callbacks",
        include_str!("templates/node.tur"),
    ],
    [
        "Resource",
        "Custom Resource",
        "A named class of saved data",
        include_str!("templates/resource.tur"),
    ],
    [
        "CharacterBody2D",
        "Basic Movement",
        "Running and jumping, seen from the side",
        include_str!("templates/platformer.tur"),
    ],
    [
        "CharacterBody3D",
        "Basic Movement",
        "Walking and jumping",
        include_str!("templates/walker.tur"),
    ],
    ["EditorPlugin", "Plugin", "An editor plugin", include_str!("templates/editor-plugin.tur")],
    [
        "EditorScript",
        "Basic Editor Script",
        "A job to run in the editor",
        include_str!("templates/editor-script.tur"),
    ],
];

/// The templates made for exactly this class. The editor asks about each ancestor too.
pub fn templates(class: &str) -> Array<AnyDictionary> {
    let own = TEMPLATES.into_iter().zip(0..).filter(|([base, ..], _)| *base == class);
    let entries = own.map(|([base, name, description, content], id)| {
        let template: VarDictionary = vdict! {
            "inherit" => base,
            "name" => name,
            "description" => description,
            "content" => content,
            "id" => id,
            "origin" => 0,
        };
        template.upcast_any_dictionary()
    });
    entries.collect()
}

/// `file` is the file's name, and `base` is a class or a path in quotes.
pub fn fill_template(template: &str, file: &str, base: &str) -> String {
    let template = if template.is_empty() { EMPTY } else { template };
    let class = GString::from(file)
        .to_pascal_case()
        .to_string()
        .replace(|c: char| !c.is_alphanumeric(), "");
    // The dialog proposes `sprite_2d.tur` for a Sprite2D, and the script must not hide that class.
    let mut taken = Api::running().classes().map(|known| known.name).chain([base]);
    let class = match taken.find(|name| name.eq_ignore_ascii_case(&class)) {
        None if class.starts_with(char::is_alphabetic) => class,
        name => format!("My{}", name.unwrap_or(&class)),
    };
    template.replace("_CLASS_", &class).replace("_BASE_", base)
}

/// A handler for a signal. Each argument is `name` or `name: Type`.
pub fn make_function(name: &str, arguments: &PackedStringArray) -> String {
    let parameter = |argument: &GString| {
        let argument = argument.to_string();
        let (name, ty) = argument.split_once(':').unwrap_or((&argument, "Variant"));
        format!("{} : {}", dashed(name.trim()), type_of(ty.trim()))
    };
    let parameters: Vec<String> = arguments.as_slice().iter().map(parameter).collect();
    format!("(defn {} [{}]\n  nil)", dashed(name), parameters.join(" "))
}

fn dashed(name: &str) -> String {
    let words = name.trim_start_matches('_');
    format!("{}{}", &name[..name.len() - words.len()], words.replace('_', "-"))
}

/// A type that is spelled as in GDScript.
fn type_of(written: &str) -> String {
    let is_enum = written.contains('.') || Api::running().globals().enumeration(written).is_some();
    match written.trim_end_matches(']').split_once('[') {
        Some((container, elements)) => {
            let elements: Vec<String> =
                elements.split(',').map(|element| type_of(element.trim())).collect();
            format!("({container} {})", elements.join(" "))
        }
        None if written == "String" => "cstr".into(),
        None if is_enum => "int".into(),
        None => written.into(),
    }
}
