//! Boils Godot's API descriptions, ten megabytes each, down to a table that `src/api` reads class
//! by class.
//!
//! `api.tsv` has one record on each line, its first field a letter for what it describes. A class
//! has its records of the oldest engine, and then after a `v` those that each later one adds or changes.
//! `index.tsv` has a line for each class and each version that changes it: its parent, its flags, and
//! where its records start and end.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::path::PathBuf;

use serde_json::Value;

/// A class in one version.
struct Edition {
    minor: u8,
    /// Its parent and its flags.
    heading: String,
    records: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let descriptions = [
        (4, gdextension_api::version_4_4::load_extension_api_json()),
        (5, gdextension_api::version_4_5::load_extension_api_json()),
        (6, gdextension_api::version_4_6::load_extension_api_json()),
        (7, gdextension_api::version_4_7::load_extension_api_json()),
    ];
    let mut classes: BTreeMap<String, Vec<Edition>> = BTreeMap::new();
    for (minor, json) in descriptions {
        let api: Value = serde_json::from_str(&json)?;
        let globals = serde_json::json!({
            "name": "@GlobalScope",
            "enums": api["global_enums"],
            "methods": api["utility_functions"],
        });
        for class in list(&api, "classes").chain(list(&api, "builtin_classes")).chain([&globals]) {
            let (name, mut records) = (text(class, "name"), String::new());
            write_members(&mut records, class)?;
            let is_singleton = list(&api, "singletons").any(|it| text(it, "name") == name);
            let flags = flags(class, &[("is_refcounted", 'r'), ("is_instantiable", 'i')])
                + if is_singleton { "s" } else { "" };
            let heading = format!("{}\t{flags}", text(class, "inherits"));
            classes.entry(name.to_owned()).or_default().push(Edition { minor, heading, records });
        }
    }

    let (mut table, mut index) = (String::new(), String::new());
    for (name, editions) in &classes {
        let (start, mut last) = (table.len(), None::<&Edition>);
        for edition in editions {
            let news = last.map_or(edition.records.clone(), |last| news(last, edition));
            if !news.is_empty() && last.is_some() {
                writeln!(table, "v")?;
            }
            table.push_str(&news);
            if !news.is_empty() || last.is_none_or(|last| last.heading != edition.heading) {
                let Edition { minor, heading, .. } = edition;
                writeln!(index, "{name}\t{minor}\t{heading}\t{start}\t{}", table.len())?;
            }
            last = Some(edition);
        }
    }
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("api.tsv"), table)?;
    std::fs::write(out.join("index.tsv"), index)?;
    Ok(())
}

/// The records of the named members that are new or have changed. Constructors and operators are
/// known by their numbers and types, which stay as they are.
fn news(last: &Edition, next: &Edition) -> String {
    let known: HashSet<&str> = last.records.lines().collect();
    let is_new = |record: &&str| !record.starts_with(['n', 'o', 'i']) && !known.contains(record);
    next.records.lines().filter(is_new).flat_map(|record| [record, "\n"]).collect()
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
