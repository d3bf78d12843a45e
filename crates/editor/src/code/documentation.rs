//! A script's `;;;` comments, as a page of the editor's help and as the inspector's tooltips.

use godot::builtin::AnyDictionary;
use godot::prelude::*;
use turmeric_engine_api::{Element, EngineType, Parameter, ScriptClass};
use turmeric_godot_host::values;

/// A script without a global name is filed under its quoted path, as GDScript's are.
pub fn documented_name(class: &ScriptClass, path: &str) -> String {
    match class.name.filter(|_| class.is_global) {
        Some(name) => name.to_string(),
        None => quoted(path),
    }
}

fn quoted(path: &str) -> String {
    format!("\"{}\"", path.trim_start_matches("res://"))
}

pub fn documentation(class: &ScriptClass, path: &str) -> Array<AnyDictionary> {
    let parent = class.ancestors.first().map_or(class.native_base.to_string(), |parent| {
        parent.global_name.map_or_else(|| quoted(&parent.path), |name| name.to_string())
    });
    let properties =
        class.properties.iter().filter(|property| property.level == 0).map(|property| {
            let mut entry = member(&property.name, &property.doc);
            entry.set("type", type_name(property.ty).as_str());
            entry
        });
    let methods = class.methods.iter().filter(|method| method.level == 0).map(|method| {
        let mut entry = callable(&method.name, &method.doc, &method.params);
        entry.set("return_type", type_name(method.result).as_str());
        entry.set("qualifiers", if method.is_static { "static" } else { "" });
        entry
    });
    let signals = class.signals.iter().filter(|signal| signal.level == 0);
    let signals = signals.map(|signal| callable(&signal.name, &signal.doc, &signal.params));
    let constants = class.constants.iter().filter(|constant| constant.level == 0).map(|constant| {
        let mut entry = member(&constant.name, &constant.doc);
        entry.set("value", &values::constant(&constant.value).stringify());
        entry.set("is_value_valid", true);
        entry
    });
    let (brief, rest) = class.doc.split_once("\n\n").unwrap_or((&class.doc, ""));
    let page: VarDictionary = vdict! {
        "name" => documented_name(class, path).as_str(),
        "inherits" => parent.as_str(),
        "brief_description" => markup(brief).as_str(),
        "description" => markup(rest).as_str(),
        "is_script_doc" => true,
        "script_path" => path,
        "properties" => &list(properties),
        "methods" => &list(methods),
        "signals" => &list(signals),
        "constants" => &list(constants),
    };
    [page.upcast_any_dictionary()].into_iter().collect()
}

fn list(entries: impl Iterator<Item = VarDictionary>) -> VarArray {
    entries.map(|entry| entry.to_variant()).collect()
}

fn member(name: &str, doc: &str) -> VarDictionary {
    vdict! { "name" => name, "description" => markup(doc).as_str() }
}

fn callable(name: &str, doc: &str, parameters: &[Parameter]) -> VarDictionary {
    let argument = |parameter: &Parameter| vdict! { "name" => parameter.name.as_str(), "type" => type_name(parameter.ty).as_str() };
    let mut entry = member(name, doc);
    entry.set("arguments", &list(parameters.iter().map(argument)));
    entry
}

/// A type as the engine's help spells it.
fn type_name(ty: EngineType) -> String {
    let element = |element: Element| type_name(element.into());
    match ty {
        EngineType::Void => "void".into(),
        EngineType::Builtin(builtin) => builtin.name().into(),
        EngineType::Object(object) => object.name().to_string(),
        EngineType::TypedArray(item) => format!("{}[]", element(item)),
        EngineType::TypedDictionary(key, value) => {
            format!("Dictionary[{}, {}]", element(key), element(value))
        }
        _ => "Variant".into(),
    }
}

/// A comment in the help's markup, in which a line is a paragraph. Backticks mark code, and
/// nothing else in the comment has any effect.
pub(super) fn markup(comment: &str) -> String {
    let paragraph = |text: &str| -> String {
        let text = text.replace('\n', " ");
        let parts = text.split('`').enumerate();
        parts
            .map(
                |(index, part)| {
                    if index % 2 == 1 { verbatim(part) } else { part.replace('[', "[lb]") }
                },
            )
            .collect()
    };
    comment.split("\n\n").map(paragraph).collect::<Vec<_>>().join("\n")
}

/// Within `[code]`, only its closing tag is markup.
pub(super) fn verbatim(code: &str) -> String {
    format!(
        "[code skip-lint]{}[/code]",
        code.replace("[/code]", "[/code][lb][code skip-lint]/code]")
    )
}
