//! Boils Godot's ten-megabyte API description down to a table that `src/api` reads class by class.
//!
//! `api.tsv` has one record on each line, its first field a letter for what it describes.
//! `index.rs` lists where each class's records are, sorted by name.
//! `changes.rs` lists the global constants to which later engines give other values.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use serde_json::Value;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let api: Value =
        serde_json::from_str(&gdextension_api::version_4_4::load_extension_api_json())?;
    let globals = serde_json::json!({
        "name": "@GlobalScope",
        "enums": api["global_enums"],
        "methods": api["utility_functions"],
    });
    let mut classes: Vec<&Value> =
        list(&api, "classes").chain(list(&api, "builtin_classes")).chain([&globals]).collect();
    classes.sort_by_key(|class| text(class, "name"));

    let (mut table, mut index) = (String::new(), String::from("[\n"));
    for &class in &classes {
        let name = text(class, "name");
        let start = table.len();
        write_members(&mut table, class)?;
        let singleton = list(&api, "singletons").any(|singleton| text(singleton, "name") == name);
        let flags = flags(class, &[("is_refcounted", 'r'), ("is_instantiable", 'i')])
            + if singleton { "s" } else { "" };
        let parent = classes.iter().position(|other| other["name"] == class["inherits"]);
        let end = table.len();
        writeln!(index, "Class::new({name:?}, {parent:?}, {flags:?}, {start}, {end}),")?;
    }
    index.push(']');

    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("api.tsv"), table)?;
    std::fs::write(out.join("changes.rs"), changed_globals(&api["global_enums"])?)?;
    std::fs::write(out.join("index.rs"), &index)?;
    std::fs::write(out.join("count.rs"), (index.lines().count() - 2).to_string())?;
    Ok(())
}

fn changed_globals(enums: &Value) -> Result<String, Box<dyn std::error::Error>> {
    let later = [
        (5, gdextension_api::version_4_5::load_extension_api_json()),
        (6, gdextension_api::version_4_6::load_extension_api_json()),
        (7, gdextension_api::version_4_7::load_extension_api_json()),
    ];
    let (mut values, mut changes) = (enum_members(enums), String::from("&[\n"));
    for (minor, json) in later {
        // Reading the rest of each description would take seconds.
        let (_, rest) = json.split_once("\"global_enums\":").ok_or("no global enums")?;
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        for (name, value) in enum_members(&stream.next().ok_or("no global enums")??) {
            if let Some(known) = values.get_mut(&name).filter(|known| **known != value) {
                writeln!(changes, "({minor}, {name:?}, {value}),")?;
                *known = value;
            }
        }
    }
    Ok(changes + "]")
}

fn enum_members(enums: &Value) -> BTreeMap<String, Value> {
    let members = enums.as_array().into_iter().flatten().flat_map(|it| list(it, "values"));
    members.map(|member| (text(member, "name").to_owned(), member["value"].clone())).collect()
}

fn write_members(out: &mut String, class: &Value) -> std::fmt::Result {
    for method in list(class, "methods") {
        let result =
            method.get("return_value").map_or(text(method, "return_type"), |it| text(it, "type"));
        let marks =
            [("is_static", 's'), ("is_const", 'c'), ("is_vararg", 'a'), ("is_virtual", 'v')];
        let (name, hash) = (text(method, "name"), method["hash"].as_u64().unwrap_or(0));
        writeln!(out, "m\t{name}\t{hash}\t{}\t{result}{}", flags(method, &marks), params(method))?;
    }
    for property in list(class, "properties").chain(list(class, "members")) {
        let fields = ["name", "type", "getter", "setter"].map(|key| text(property, key)).join("\t");
        let index = property.get("index").map(Value::to_string).unwrap_or_default();
        writeln!(out, "p\t{fields}\t{index}")?;
    }
    for signal in list(class, "signals") {
        writeln!(out, "s\t{}{}", text(signal, "name"), params(signal))?;
    }
    for constant in list(class, "constants") {
        let value = &constant["value"];
        let (ty, value) = match value.as_str() {
            Some(written) => (text(constant, "type"), written.to_owned()),
            None => ("int", value.to_string()),
        };
        writeln!(out, "k\t{}\t{ty}\t{value}", text(constant, "name"))?;
    }
    for enumeration in list(class, "enums") {
        write!(
            out,
            "e\t{}\t{}",
            text(enumeration, "name"),
            flags(enumeration, &[("is_bitfield", 'b')])
        )?;
        for member in list(enumeration, "values") {
            write!(out, "\t{}\t{}", text(member, "name"), member["value"])?;
        }
        writeln!(out)?;
    }
    for constructor in list(class, "constructors") {
        writeln!(out, "n{}", params(constructor))?;
    }
    for operator in list(class, "operators") {
        let fields = ["name", "right_type", "return_type"].map(|key| text(operator, key));
        writeln!(out, "o\t{}", fields.join("\t"))?;
    }
    if let Some(element) = class["indexing_return_type"].as_str() {
        writeln!(out, "i\t{element}")?;
    }
    Ok(())
}

/// The name, type and default of each parameter, each field after a tab.
fn params(function: &Value) -> String {
    list(function, "arguments")
        .flat_map(|param| {
            ["name", "type", "default_value"].map(|key| format!("\t{}", text(param, key)))
        })
        .collect()
}

fn flags(object: &Value, marks: &[(&str, char)]) -> String {
    marks.iter().filter(|(key, _)| object[key] == true).map(|(_, mark)| mark).collect()
}

fn list<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    object[key].as_array().into_iter().flatten()
}

fn text<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap_or("")
}
